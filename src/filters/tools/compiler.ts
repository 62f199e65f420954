import { collapseDiagnostics, diagnosticRules, type Diagnostic } from '../diagnostics.js';
import { isUndecided, RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';
import { isError } from '../signals.js';

const HEADER = /^([^\s:]{1,200}):\d+(?::\d+)?: (?:fatal )?(error|warning): (.*)/;
const NOTE = /^\S{1,200}: note: /;
const PREAMBLE =
  /^In file included from |^ +from \S+[:,]$|^\S{1,200}: (?:In |At )|^\S{1,200}: {3}(?:recursively )?required /;
const SYSTEM = /^(?:\/usr\/|\/opt\/|\/Library\/|\/Applications\/)/;

/** gcc, clang, javac and whatever else writes `file:line: error: message`. */
export const compiler: Tool = {
  name: 'compiler',
  rules: diagnosticRules('compiler'),
  applies: (output) => output.shows(/^[^\s:]{1,200}:\d+(?::\d+)?: (?:fatal )?(?:error|warning): /m),
  read(output) {
    const diagnostics: Diagnostic[] = [];
    let preamble: Line[] = [];
    let current: Diagnostic | undefined;
    let inSystemNote = false;
    for (const line of output.lines) {
      const { head } = line;
      const [, file = '', severity, message = ''] = (isUndecided(line) && HEADER.exec(head)) || [];
      if (severity) {
        // For an error inside a C++ template, the cause is where the project's own code instantiates it.
        const origin = preamble.filter((each) => each.head.includes(' required ') && !SYSTEM.test(each.head)).slice(-2);
        const code = /\[(-W[\w=+,-]+)\]$|^\[([\w-]+)\]/.exec(message)?.slice(1).join('');
        const lines = [...origin, line];
        current = { severity: severity === 'error' ? 'error' : 'warning', file, code, message, lines, detail: [] };
        diagnostics.push(current);
        const others = preamble.filter((each) => !origin.includes(each));
        if (severity === 'warning') current.detail = others;
        else output.cut(others, 'compiler.detail');
        [preamble, inSystemNote] = [[], false];
      } else if (PREAMBLE.test(head)) preamble.push(line);
      else if (current && (NOTE.test(head) || isExcerpt(output, line, current))) {
        if (NOTE.test(head)) inSystemNote = SYSTEM.test(head) || / is not derived from |mismatched types/.test(head);
        output.cut(preamble.splice(0), 'compiler.detail');
        if (inSystemNote && current.severity === 'error') output.cut(line, 'compiler.detail');
        else current.detail.push(line);
      } else [current, preamble] = [undefined, []];
    }
    collapseDiagnostics(output, 'compiler', diagnostics);
    output.keepAll(/^\d+ (?:errors?|warnings?)$/, RANK.total);
    output.cutAll(/^\d+ warnings? generated\.$/, 'compiler.warnings');
  },
};

/** Source, the caret under it, or javac's indented explanation. */
function isExcerpt(output: OutputLines, line: Line, { file }: Diagnostic): boolean {
  if (/^ *(?:\d+|\+\+\+)? \|/.test(line.head)) return true;
  const caret = /^\s*[~^][~^ ]*$/;
  if (caret.test(line.head) || caret.test(output.near(line, 1))) return true;
  return /^ {2,}\S/.test(line.head) && file.endsWith('.java') && !isError(line.head);
}
