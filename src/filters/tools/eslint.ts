import { collapseDiagnostics, diagnosticRules, type Diagnostic } from '../diagnostics.js';
import { RANK, type Line, type Tool } from '../output-lines.js';

const PROBLEM = /^ +\d+:\d+ +(error|warning) +(\S.*)$/;

export const eslint: Tool = {
  name: 'eslint',
  rules: diagnosticRules('eslint', 'detail'),
  applies: (output) => output.shows(/^ +\d+:\d+ +(?:error|warning) {2}/m),
  read(output) {
    const diagnostics: Diagnostic[] = [];
    let file: Line | undefined;
    for (const line of output.undecided()) {
      const [, severity, rest = ''] = PROBLEM.exec(line.head) ?? [];
      if (!severity && PROBLEM.test(output.near(line, 1)) && /^\S+\.\w+$|^\//.test(line.head)) file = line;
      if (!severity) continue;
      const [message = '', code] = rest.split(/ {2,}/);
      const lines = file ? [file, line] : [line];
      const common = { file: file?.head ?? '', code, message, lines, detail: [] };
      diagnostics.push({ severity: severity === 'error' ? 'error' : 'warning', ...common });
    }
    collapseDiagnostics(output, 'eslint', diagnostics);
    output.keepAll(/^✖ \d+ problems? /, RANK.total);
    output.keepAll(/ potentially fixable with /, RANK.detail);
  },
};
