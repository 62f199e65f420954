import { collapseDiagnostics, diagnosticRules, type Diagnostic } from '../diagnostics.js';
import { RANK, type Tool } from '../output-lines.js';

const HEADER = /^(\S[^(:]{0,200})(?:\(\d+,\d+\):|:\d+:\d+ -) error (TS\d+): (.*)/;

export const tsc: Tool = {
  name: 'tsc',
  rules: diagnosticRules('tsc', 'warnings'),
  applies: (output) => output.shows(/ error TS\d+: /),
  read(output) {
    const diagnostics = output.undecided().flatMap((line): Diagnostic[] => {
      const [, file, code, message = ''] = HEADER.exec(line.head) ?? [];
      if (!file) return [];
      const pretty = line.head.includes(' - error TS');
      const detail = output.following(line, ({ head }) => head.startsWith('  ') || (pretty && /^$|^ ?\d+ /.test(head)));
      return [{ severity: 'error', file, code, message, lines: [line], detail }];
    });
    collapseDiagnostics(output, 'tsc', diagnostics);
    if (diagnostics.length > 0) output.cutAll(/^Errors {2}Files$|^ +\d+ {2}\S+:\d+$/, 'tsc.detail');
    output.keepAll(/^Found \d+ errors?\b/, RANK.total);
  },
};
