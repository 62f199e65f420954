import { diagnosticRules, foldDiagnostics, type Diagnostic } from '../diagnostics.js';
import { RANK, isOpen, type Line, type Sheet, type Tool } from '../sheet.js';
import { isError } from '../signals.js';

const HEADER = /^([^\s:]{1,200}):\d+(?::\d+)?: (?:fatal )?(error|warning): (.*)/;
const NOTE = /^\S{1,200}: note: /;
const LEAD =
  /^In file included from |^ +from \S+[:,]$|^\S{1,200}: (?:In |At )|^\S{1,200}: {3}(?:recursively )?required /;
const SYSTEM = /^(?:\/usr\/|\/opt\/|\/Library\/|\/Applications\/)/;

/** gcc, clang, javac and whatever else writes `file:line: error: message`. */
export const compiler: Tool = {
  name: 'compiler',
  rules: diagnosticRules('compiler'),
  applies: (sheet) => sheet.shows(/^[^\s:]{1,200}:\d+(?::\d+)?: (?:fatal )?(?:error|warning): /m),
  read(sheet) {
    const diagnostics: Diagnostic[] = [];
    let lead: Line[] = [];
    let current: Diagnostic | undefined;
    let inSystemNote = false;
    for (const line of sheet.lines) {
      const { head } = line;
      const [, file = '', severity, message = ''] = (isOpen(line) && HEADER.exec(head)) || [];
      if (severity) {
        // An error inside a template is caused where the project's own code asked for it.
        const origin = lead.filter((each) => each.head.includes(' required ') && !SYSTEM.test(each.head)).slice(-2);
        const code = /\[(-W[\w=+,-]+)\]$|^\[([\w-]+)\]/.exec(message)?.slice(1).join('');
        const lines = [...origin, line];
        current = { severity: severity === 'error' ? 'error' : 'warning', file, code, message, lines, detail: [] };
        diagnostics.push(current);
        if (severity === 'warning') current.detail = lead.filter((each) => !origin.includes(each));
        else cutLead(sheet, lead, origin);
        [lead, inSystemNote] = [[], false];
      } else if (LEAD.test(head)) lead.push(line);
      else if (current && (NOTE.test(head) || isExcerpt(sheet, line, current))) {
        if (NOTE.test(head)) inSystemNote = SYSTEM.test(head) || / is not derived from |mismatched types/.test(head);
        cutLead(sheet, lead.splice(0), []);
        if (inSystemNote && current.severity === 'error') sheet.cut(line, 'compiler.detail');
        else current.detail.push(line);
      } else [current, lead] = [undefined, []];
    }
    foldDiagnostics(sheet, 'compiler', diagnostics);
    sheet.keep(
      sheet.open().filter(({ head }) => /^\d+ (?:errors?|warnings?)$/.test(head)),
      RANK.total,
    );
    sheet.cutAll(/^\d+ warnings? generated\.$/, 'compiler.warnings');
  },
};

function cutLead(sheet: Sheet, lead: Line[], origin: Line[]): void {
  for (const line of lead) if (!origin.includes(line)) sheet.cut(line, 'compiler.detail');
}

/** Source, the caret under it, or javac's indented explanation. */
function isExcerpt(sheet: Sheet, line: Line, { file }: Diagnostic): boolean {
  if (/^ *(?:\d+|\+\+\+)? \|/.test(line.head)) return true;
  const caret = /^\s*[~^][~^ ]*$/;
  if (caret.test(line.head) || caret.test(sheet.near(line, 1))) return true;
  return /^ {2,}\S/.test(line.head) && file.endsWith('.java') && !isError(line.head);
}
