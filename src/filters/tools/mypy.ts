import { collapseDiagnostics, diagnosticRules, type Diagnostic } from '../diagnostics.js';
import { RANK, type Tool } from '../output-lines.js';

const HEADER = /^(\S{1,200}\.pyi?):\d+(?::\d+)?: error: (.*?)(?: {2}\[([\w-]+)\])?$/;

export const mypy: Tool = {
  name: 'mypy',
  rules: diagnosticRules('mypy', 'warnings'),
  applies: (output) => output.shows(/^\S{1,200}\.pyi?:\d+(?::\d+)?: error: /m),
  read(output) {
    const diagnostics = output.undecided().flatMap((line): Diagnostic[] => {
      const [, file, message = '', code] = HEADER.exec(line.head) ?? [];
      if (!file) return [];
      const detail = output.following(
        line,
        ({ head }) => head.startsWith('    ') || (head.includes(': note: ') && !head.includes('Revealed type')),
      );
      return [{ severity: 'error', file, code, message, lines: [line], detail }];
    });
    collapseDiagnostics(output, 'mypy', diagnostics);
    output.keepAll(/^Found \d+ errors? in /, RANK.total);
  },
};
