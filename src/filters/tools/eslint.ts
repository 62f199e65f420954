import { diagnosticRules, foldDiagnostics, type Diagnostic } from '../diagnostics.js';
import { RANK, type Line, type Tool } from '../sheet.js';

const PROBLEM = /^ +\d+:\d+ +(error|warning) +(\S.*)$/;

export const eslint: Tool = {
  name: 'eslint',
  rules: diagnosticRules('eslint', 'detail'),
  applies: (sheet) => sheet.shows(/^ +\d+:\d+ +(?:error|warning) {2}/m),
  read(sheet) {
    const diagnostics: Diagnostic[] = [];
    let file: Line | undefined;
    for (const line of sheet.open()) {
      const [, severity, rest = ''] = PROBLEM.exec(line.head) ?? [];
      if (!severity && PROBLEM.test(sheet.near(line, 1)) && /^\S+\.\w+$|^\//.test(line.head)) file = line;
      if (!severity) continue;
      const [message = '', code] = rest.split(/ {2,}/);
      const lines = file ? [file, line] : [line];
      const common = { file: file?.head ?? '', code, message, lines, detail: [] };
      diagnostics.push({ severity: severity === 'error' ? 'error' : 'warning', ...common });
    }
    foldDiagnostics(sheet, 'eslint', diagnostics);
    sheet.keepAll(/^✖ \d+ problems? /, RANK.total);
    sheet.keepAll(/ potentially fixable with /, RANK.detail);
  },
};
