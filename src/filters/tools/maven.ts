import { collapseDiagnostics, diagnosticRules, type Diagnostic } from '../diagnostics.js';
import { parseCount, RANK, type Tool } from '../output-lines.js';

const HEADER = /^\[(ERROR|WARNING)\] (\S{1,300}\.\w+):\[\d+,\d+\] (.*)/;
const PROGRESS =
  /^(?:\[INFO\] )?(?:Download(?:ing|ed)(?: from \S+)?: |Progress \()|^\[INFO\](?:$| -{3}| {2}T E S T S| (?:Scanning for|Building |Running |Compiling |Copying |Using |skip non|Changes detected|Recompiling|Nothing to|No sources|Deleting|Installing|Results:|Total time|Finished at|Reactor |Surefire report| {2}from )| Tests run: .* (?:--|-) in )/;
const ADVICE =
  /^\[(?:ERROR|WARNING)\](?:$| (?:-> \[Help|\[Help \d|To see the full stack|Re-run Maven|For more information about|Please refer to|See (?:\S+ for the individual|dump files)|After correcting))/;

export const maven: Tool = {
  name: 'maven',
  rules: [...diagnosticRules('maven'), { key: 'maven.steps' }],
  applies: (output) =>
    output.ran(/^mvnw?\b/) || output.shows(/^\[INFO\] (?:BUILD (?:SUCCESS|FAILURE)|Scanning for projects)/m),
  read(output) {
    const seen = new Set<string>();
    const diagnostics = output.undecided().flatMap((line): Diagnostic[] => {
      const [, severity, file = '', message = ''] = HEADER.exec(line.head) ?? [];
      if (!severity) return [];
      const detail = output.following(line, ({ head }) => /^(?:\[ERROR\] )? {2,}\S/.test(head));
      // Maven repeats each compiler error in its closing message.
      if (seen.has(line.head)) {
        output.cut([line, ...detail], 'maven.errors');
        return [];
      }
      seen.add(line.head);
      const common = { file, code: undefined, message, lines: [line], detail };
      return [{ severity: severity === 'ERROR' ? 'error' : 'warning', ...common }];
    });
    collapseDiagnostics(output, 'maven', diagnostics);
    for (const { head } of output.keepAll(/^(?:\[\w+\] )?Tests run: .*Skipped: \d+$/, RANK.total)) {
      const failed = parseCount(head, /Failures: (\d+)/) + parseCount(head, /Errors: (\d+)/);
      output.countTests(parseCount(head, /run: (\d+)/) - failed - parseCount(head, /Skipped: (\d+)/), failed);
    }
    for (const { head } of output.undecided()) {
      const id = /^(?:\[ERROR\] )?(\S+) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!/.exec(head)?.[1];
      if (id) output.failures.add(id);
    }
    output.keepAll(/^\[INFO\] BUILD \w+/, RANK.total);
    output.cutAll(PROGRESS, 'maven.steps');
    output.cutAll(ADVICE, 'maven.steps');
  },
};
