import { collapseDiagnostics, diagnosticRules, type Diagnostic } from '../diagnostics.js';
import { RANK, type Tool } from '../output-lines.js';

const CONCISE = /^(\S{1,200}\.(?:pyi?|ipynb)):\d+:\d+: ([A-Z]{1,5}\d{3,4}):? (.*)/;
const FULL = /^([A-Z]{1,5}\d{3,4}|[a-z-]{1,40}:) (.*)/;
const LOCATION = /^ *--> (\S{1,200}\.(?:pyi?|ipynb)):/;
const EXCERPT = /^ *\d* *[|+-](?: |$)|^(?:help|note): |^\.\.\.|^ +:::/;

/** ruff, and flake8 and pylint, which write the same short form. */
export const ruff: Tool = {
  name: 'ruff',
  rules: diagnosticRules('ruff', 'warnings'),
  applies: (output) => output.shows(/^\S{1,200}\.pyi?:\d+:\d+: [A-Z]{1,5}\d{3}|^ *--> \S{1,200}\.pyi?:\d/m),
  read(output) {
    const diagnostics = output.undecided().flatMap((line): Diagnostic[] => {
      const location = output.lines[line.index + 1];
      const locatedFile = LOCATION.exec(location?.head ?? '')?.[1];
      const [file, code, message] = locatedFile
        ? [locatedFile, ...(FULL.exec(line.head)?.slice(1) ?? [])]
        : (CONCISE.exec(line.head)?.slice(1) ?? []);
      if (!file || !message) return [];
      const lines = locatedFile && location ? [line, location] : [line];
      const excerpt = output.following(lines.at(-1) ?? line, ({ head }) => EXCERPT.test(head));
      const detail = excerpt.filter((each) => /^ *\| +\^/.test(output.near(each, 1)) || each.head.startsWith('help'));
      const shown = new Set(detail);
      for (const each of excerpt) if (!shown.has(each)) output.cut(each, 'ruff.detail');
      return [{ severity: 'error', file, code, message, lines, detail }];
    });
    collapseDiagnostics(output, 'ruff', diagnostics);
    output.keepAll(/^Found \d+ errors?\b/, RANK.total);
  },
};
