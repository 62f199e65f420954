import { RANK, type Tool } from '../sheet.js';

const PROGRESS =
  /^npm (?:http|timing|verb(?:ose)?|sill[y]?|notice|info) |^npm (?:error|ERR!|warn|WARN)$|^npm (?:error|ERR!) A complete log|^Progress: resolved |^Packages: [+-]|^\d+ packages? (?:are|is) looking for funding|^ {2}run `npm fund`|^\[\d\/\d\] (?:Resolving|Fetching|Linking|Building)|^ *(?:Collecting|Downloading|Using cached|Requirement already satisfied:) \S|^ +━+ |^(?:Get|Hit):\d+ |^(?:Selecting previously|Preparing to unpack|Unpacking \S+ \(|Setting up \S+ \(|\(Reading database)/;

/** npm, pnpm, Yarn, pip and apt. Their errors are left to the general filter, but for npm's, which are all kept. */
export const install: Tool = {
  name: 'install',
  rules: [
    { key: 'install.progress', description: 'Downloads, progress and notices' },
    { key: 'install.deprecated', description: 'Deprecated packages shown', limit: 2 },
  ],
  applies: (sheet) =>
    sheet.ran(/\b(?:npm|pnpm|yarn|pip3?|apt(?:-get)?) (?:.* )?(?:i|install|ci|add|update)\b/) ||
    sheet.shows(/^npm (?:error|ERR!|warn|WARN|http) |^Progress: resolved |^Installing collected packages/m),
  read(sheet) {
    sheet.cutAll(PROGRESS, 'install.progress');
    const deprecated = sheet.open().filter(({ head }) => /^(?:npm )?\s?\[?WARN\]?\s+deprecated /i.test(head));
    sheet.cap(deprecated, 'install.deprecated', RANK.detail, 'deprecated');
    sheet.keepAll(
      /^(?:added|removed|changed) \d+ packages?|^up to date|^Successfully installed |^\d+ .*vulnerabilit/,
      RANK.total,
    );
    // Every line has the word "error", so the general filter could not tell which of them matter.
    const errors = sheet.open().filter(({ head }) => /^npm (?:error|ERR!) /.test(head));
    if (errors.length > 40) return;
    sheet.keep(errors, RANK.context);
    for (const line of errors.filter(({ head }) => /^npm \S+ code E[A-Z]/.test(head))) {
      sheet.keep(line, RANK.error);
      sheet.failures.add(line.head);
    }
  },
};
