import { diagnosticRules, foldDiagnostics, type Diagnostic } from '../diagnostics.js';
import { RANK, type Tool } from '../sheet.js';

const HEADER = /^(\S[^(:]{0,200})(?:\(\d+,\d+\):|:\d+:\d+ -) error (TS\d+): (.*)/;

export const tsc: Tool = {
  name: 'tsc',
  rules: diagnosticRules('tsc', 'warnings'),
  applies: (sheet) => sheet.shows(/ error TS\d+: /),
  read(sheet) {
    const diagnostics = sheet.open().flatMap((line): Diagnostic[] => {
      const [, file, code, message = ''] = HEADER.exec(line.head) ?? [];
      if (!file) return [];
      const pretty = line.head.includes(' - error TS');
      const detail = sheet.following(line, ({ head }) => head.startsWith('  ') || (pretty && /^$|^ ?\d+ /.test(head)));
      return [{ severity: 'error', file, code, message, lines: [line], detail }];
    });
    foldDiagnostics(sheet, 'tsc', diagnostics);
    if (diagnostics.length > 0) sheet.cutAll(/^Errors {2}Files$|^ +\d+ {2}\S+:\d+$/, 'tsc.detail');
    sheet.keepAll(/^Found \d+ errors?\b/, RANK.total);
  },
};
