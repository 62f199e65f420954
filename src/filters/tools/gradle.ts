import { RANK, amountOf, type Tool } from '../sheet.js';

const PROGRESS =
  /^> Task \S+(?: (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED))?$|^\S.* > .* (?:PASSED|SKIPPED|STARTED)$|^Download(?:ing)? http|^Starting a Gradle Daemon|^\d+ actionable tasks?|^\* (?:Try:|Get more help)|^(?:> )?(?:Run with --|Get more help at)|^You can use '--warning-mode|^For more on this, please refer/;

export const gradle: Tool = {
  name: 'gradle',
  rules: [{ key: 'gradle.steps', description: 'Tasks and tests that passed, and stock advice' }],
  applies: (sheet) => sheet.ran(/^gradlew?\b/) || sheet.shows(/^> Task :|^BUILD (?:SUCCESSFUL|FAILED) in /m),
  read(sheet) {
    for (const { head } of sheet.keepAll(/^\d+ tests? completed, /, RANK.total)) {
      const failed = amountOf(head, /(\d+) failed/);
      sheet.countTests(amountOf(head, /^(\d+)/) - failed - amountOf(head, /(\d+) skipped/), failed);
    }
    for (const { head } of sheet.open())
      if (/^[^\s>].* > .* FAILED$/.test(head)) sheet.failures.add(head.slice(0, -' FAILED'.length));
    sheet.keepAll(/^BUILD \w+ in /, RANK.total);
    sheet.cutAll(PROGRESS, 'gradle.steps');
  },
};
