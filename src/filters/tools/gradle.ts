import { parseCount, RANK, type Tool } from '../output-lines.js';

const PROGRESS =
  /^> Task \S+(?: (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED))?$|^\S.* > .* (?:PASSED|SKIPPED|STARTED)$|^Download(?:ing)? http|^Starting a Gradle Daemon|^\d+ actionable tasks?|^\* (?:Try:|Get more help)|^(?:> )?(?:Run with --|Get more help at)|^You can use '--warning-mode|^For more on this, please refer/;

export const gradle: Tool = {
  name: 'gradle',
  rules: [{ key: 'gradle.steps' }],
  applies: (output) => output.ran(/^gradlew?\b/) || output.shows(/^> Task :|^BUILD (?:SUCCESSFUL|FAILED) in /m),
  read(output) {
    for (const { head } of output.keepAll(/^\d+ tests? completed, /, RANK.total)) {
      const failed = parseCount(head, /(\d+) failed/);
      output.countTests(parseCount(head, /^(\d+)/) - failed - parseCount(head, /(\d+) skipped/), failed);
    }
    for (const { head } of output.undecided(/^[^\s>].* > .* FAILED$/))
      output.failures.add(head.slice(0, -' FAILED'.length));
    output.keepAll(/^BUILD \w+ in /, RANK.total);
    output.cutAll(PROGRESS, 'gradle.steps');
  },
};
