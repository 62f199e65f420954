import { diagnosticRules, foldDiagnostics, type Diagnostic } from '../diagnostics.js';
import { RANK, type Tool } from '../sheet.js';

const CONCISE = /^(\S{1,200}\.(?:pyi?|ipynb)):\d+:\d+: ([A-Z]{1,5}\d{3,4}):? (.*)/;
const FULL = /^([A-Z]{1,5}\d{3,4}|[a-z-]{1,40}:) (.*)/;
const PLACE = /^ *--> (\S{1,200}\.(?:pyi?|ipynb)):/;
const EXCERPT = /^ *\d* *[|+-](?: |$)|^(?:help|note): |^\.\.\.|^ +:::/;

/** ruff, and flake8 and pylint, which write the same short form. */
export const ruff: Tool = {
  name: 'ruff',
  rules: diagnosticRules('ruff', 'warnings'),
  applies: (sheet) => sheet.shows(/^\S{1,200}\.pyi?:\d+:\d+: [A-Z]{1,5}\d{3}|^ *--> \S{1,200}\.pyi?:\d/m),
  read(sheet) {
    const diagnostics = sheet.open().flatMap((line): Diagnostic[] => {
      const place = sheet.lines[line.index + 1];
      const placed = PLACE.exec(place?.head ?? '')?.[1];
      const [file, code, message] = placed
        ? [placed, ...(FULL.exec(line.head)?.slice(1) ?? [])]
        : (CONCISE.exec(line.head)?.slice(1) ?? []);
      if (!file || !message) return [];
      const lines = placed && place ? [line, place] : [line];
      const excerpt = sheet.following(lines.at(-1) ?? line, ({ head }) => EXCERPT.test(head));
      const detail = excerpt.filter((each) => /^ *\| +\^/.test(sheet.near(each, 1)) || each.head.startsWith('help'));
      const shown = new Set(detail);
      sheet.cut(
        excerpt.filter((each) => !shown.has(each)),
        'ruff.detail',
      );
      return [{ severity: 'error', file, code, message, lines, detail }];
    });
    foldDiagnostics(sheet, 'ruff', diagnostics);
    sheet.keepAll(/^Found \d+ errors?\b/, RANK.total);
  },
};
