import { RANK, groupBy, type Line, type Sheet, type Tool } from '../sheet.js';

const COMMIT = /^commit [\da-f]{7,}/;
const PROGRESS =
  /^Auto-merging |^(?:remote: )?(?:Enumerating|Counting|Compressing|Receiving|Writing|Unpacking) objects|^(?:remote: )?(?:Resolving deltas|Total \d+ \(delta)|^Delta compression|^ {2}\(use "git /;

/** `git status`, `git log` and merges. Patches are the `diff` filter's. */
export const git: Tool = {
  name: 'git',
  rules: [
    { key: 'git.progress', description: 'Progress, hints and files merged without conflict' },
    {
      key: 'git.status',
      description: 'Files shown of each status, once there are four times as many in all',
      limit: 12,
    },
    { key: 'git.commits', description: 'Commits shown; twice as many in a one-line log', limit: 20 },
    { key: 'git.message', description: 'Author, date and body of all but the first three commits' },
  ],
  applies: (sheet) => sheet.ran(/^git /) || sheet.shows(/^On branch \S|^commit [\da-f]{40}/m),
  read(sheet) {
    sheet.cutAll(PROGRESS, 'git.progress');
    for (const { head } of sheet.keepAll(/^CONFLICT \(/, RANK.error)) sheet.failures.add(head);
    if (sheet.ran(/^git .*\bstatus\b/) || sheet.shows(/^On branch \S/m)) readStatus(sheet);
    if (sheet.shows(/^commit [\da-f]{7,}/m)) readLog(sheet);
    else if (sheet.ran(/^git .*\b(?:log|reflog)\b/)) {
      const commits = sheet.open().filter(({ head }) => /^[*|\\/ ]*[\da-f]{7,40} /.test(head));
      sheet.keep(commits.splice(0, sheet.limit('git.commits')), RANK.context);
      sheet.cap(commits, 'git.commits', RANK.odd, 'older commits');
    }
  },
};

function readStatus(sheet: Sheet): void {
  sheet.keepAll(
    /^(?:On branch |HEAD detached|Your branch |## |Changes (?:to be|not staged)|Untracked files|Unmerged paths)/,
    RANK.total,
  );
  sheet.keepAll(/^(?:UU|AA|DD|[AD]U|U[AD]) |^\t(?:both \w+|\w+ by (?:us|them)):/, RANK.error);
  let section = 0;
  const entries = new Map<Line, string>();
  for (const line of sheet.lines) {
    if (line.head.endsWith(':')) section++;
    const status = /^\t(?:([a-z ]+): {2}|(?=\S))|^([ MADRCT?]{2}) \S/.exec(line.head);
    if (status && line.rank === 0) entries.set(line, `${section} ${status[1] ?? status[2] ?? ''}`);
  }
  if (entries.size <= 4 * sheet.limit('git.status')) return sheet.keep([...entries.keys()], RANK.odd);
  for (const same of groupBy(entries.keys(), (line) => entries.get(line) ?? '').values())
    sheet.cap(same, 'git.status', RANK.odd);
}

function readLog(sheet: Sheet): void {
  const commits = sheet.open().filter(({ head }) => COMMIT.test(head));
  const limit = sheet.limit('git.commits');
  for (const [at, commit] of commits.entries()) {
    const body = sheet.following(commit, ({ head }) => /^$|^ |^(?:Author|Date|Merge|Commit)\w*:/.test(head));
    if (at >= limit) {
      sheet.cut([commit, ...body], 'git.commits');
      continue;
    }
    const subject = body.find(({ head }) => head.startsWith('    '));
    sheet.keep(subject ? [commit, subject] : commit, RANK.context);
    if (at < 3) sheet.keep(body.filter(({ head }) => head).slice(0, 25), RANK.detail);
    sheet.cut(body, 'git.message');
  }
  if (commits.length > limit) sheet.notes.push(`+${commits.length - limit} older commits`);
}
