import { diagnosticRules, foldDiagnostics, type Diagnostic } from '../diagnostics.js';
import { RANK, amountOf, type Tool } from '../sheet.js';

const HEADER = /^\[(ERROR|WARNING)\] (\S{1,300}\.\w+):\[\d+,\d+\] (.*)/;
const PROGRESS =
  /^(?:\[INFO\] )?(?:Download(?:ing|ed)(?: from \S+)?: |Progress \()|^\[INFO\](?:$| -{3}| {2}T E S T S| (?:Scanning for|Building |Running |Compiling |Copying |Using |skip non|Changes detected|Recompiling|Nothing to|No sources|Deleting|Installing|Results:|Total time|Finished at|Reactor |Surefire report| {2}from )| Tests run: .* (?:--|-) in )/;
const ADVICE =
  /^\[(?:ERROR|WARNING)\](?:$| (?:-> \[Help|\[Help \d|To see the full stack|Re-run Maven|For more information about|Please refer to|See (?:\S+ for the individual|dump files)|After correcting))/;

export const maven: Tool = {
  name: 'maven',
  rules: [...diagnosticRules('maven'), { key: 'maven.steps', description: 'Downloads, progress and stock advice' }],
  applies: (sheet) =>
    sheet.ran(/^mvnw?\b/) || sheet.shows(/^\[INFO\] (?:BUILD (?:SUCCESS|FAILURE)|Scanning for projects)/m),
  read(sheet) {
    const seen = new Set<string>();
    const diagnostics = sheet.open().flatMap((line): Diagnostic[] => {
      const [, severity, file = '', message = ''] = HEADER.exec(line.head) ?? [];
      if (!severity) return [];
      const detail = sheet.following(line, ({ head }) => /^(?:\[ERROR\] )? {2,}\S/.test(head));
      // Maven repeats each compiler error in its closing message.
      if (seen.has(line.head)) sheet.cut([line, ...detail], 'maven.errors');
      if (seen.size === seen.add(line.head).size) return [];
      const common = { file, code: undefined, message, lines: [line], detail };
      return [{ severity: severity === 'ERROR' ? 'error' : 'warning', ...common }];
    });
    foldDiagnostics(sheet, 'maven', diagnostics);
    for (const { head } of sheet.keepAll(/^(?:\[\w+\] )?Tests run: .*Skipped: \d+$/, RANK.total)) {
      const failed = amountOf(head, /Failures: (\d+)/) + amountOf(head, /Errors: (\d+)/);
      sheet.countTests(amountOf(head, /run: (\d+)/) - failed - amountOf(head, /Skipped: (\d+)/), failed);
    }
    for (const { head } of sheet.open()) {
      const id = /^(?:\[ERROR\] )?(\S+) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!/.exec(head)?.[1];
      if (id) sheet.failures.add(id);
    }
    sheet.keepAll(/^\[INFO\] BUILD \w+/, RANK.total);
    sheet.cutAll(PROGRESS, 'maven.steps');
    sheet.cutAll(ADVICE, 'maven.steps');
  },
};
