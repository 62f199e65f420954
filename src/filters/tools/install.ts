import { RANK, type Tool } from '../output-lines.js';

const PROGRESS =
  /^npm (?:http|timing|verb(?:ose)?|sill[y]?|notice|info) |^npm (?:error|ERR!|warn|WARN)$|^npm (?:error|ERR!) A complete log|^Progress: resolved |^Packages: [+-]|^\d+ packages? (?:are|is) looking for funding|^ {2}run `npm fund`|^\[\d\/\d\] (?:Resolving|Fetching|Linking|Building)|^ *(?:Collecting|Downloading|Using cached|Requirement already satisfied:) \S|^ +━+ |^(?:Get|Hit):\d+ |^(?:Selecting previously|Preparing to unpack|Unpacking \S+ \(|Setting up \S+ \(|\(Reading database)/;

/** npm, pnpm, Yarn, pip and apt. npm's errors are kept here, and the others' are left to the general filter. */
export const install: Tool = {
  name: 'install',
  rules: [{ key: 'install.progress' }, { key: 'install.deprecated', limit: 2 }],
  applies: (output) =>
    output.ran(/\b(?:npm|pnpm|yarn|pip3?|apt(?:-get)?) (?:.* )?(?:i|install|ci|add|update)\b/) ||
    output.shows(/^npm (?:error|ERR!|warn|WARN|http) |^Progress: resolved |^Installing collected packages/m),
  read(output) {
    output.cutAll(PROGRESS, 'install.progress');
    const deprecated = output.undecided(/^(?:npm )?\s?\[?WARN\]?\s+deprecated /i);
    output.cap(deprecated, 'install.deprecated', RANK.detail, 'deprecated');
    output.keepAll(
      /^(?:added|removed|changed) \d+ packages?|^up to date|^Successfully installed |^\d+ .*vulnerabilit/,
      RANK.total,
    );
    // Every line has the word "error", so the general filter could not tell which of them matter.
    const errors = output.undecided(/^npm (?:error|ERR!) /);
    if (errors.length > 40) return;
    output.keep(errors, RANK.context);
    for (const line of errors.filter(({ head }) => /^npm \S+ code E[A-Z]/.test(head))) {
      output.keep(line, RANK.error);
      output.failures.add(line.head);
    }
  },
};
