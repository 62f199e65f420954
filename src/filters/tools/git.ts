import { groupBy, RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';

const COMMIT = /^commit [\da-f]{7,}/;
const PROGRESS =
  /^Auto-merging |^(?:remote: )?(?:Enumerating|Counting|Compressing|Receiving|Writing|Unpacking) objects|^(?:remote: )?(?:Resolving deltas|Total \d+ \(delta)|^Delta compression|^ {2}\(use "git /;

/** `git status`, `git log` and merges. The `diff` filter handles patches. */
export const git: Tool = {
  name: 'git',
  rules: [
    { key: 'git.progress' },
    { key: 'git.status', limit: 12 },
    { key: 'git.commits', limit: 20 },
    { key: 'git.message' },
  ],
  applies: (output) => output.ran(/^git /) || output.shows(/^On branch \S|^commit [\da-f]{40}/m),
  read(output) {
    output.cutAll(PROGRESS, 'git.progress');
    for (const { head } of output.keepAll(/^CONFLICT \(/, RANK.error)) output.failures.add(head);
    if (output.ran(/^git .*\bstatus\b/) || output.shows(/^On branch \S/m)) readStatus(output);
    if (output.shows(/^commit [\da-f]{7,}/m)) readLog(output);
    else if (output.ran(/^git .*\b(?:log|reflog)\b/)) {
      const commits = output.undecided(/^[*|\\/ ]*[\da-f]{7,40} /);
      output.keep(commits.splice(0, output.limit('git.commits')), RANK.context);
      output.cap(commits, 'git.commits', RANK.unusual, 'older commits');
    }
  },
};

function readStatus(output: OutputLines): void {
  output.keepAll(
    /^(?:On branch |HEAD detached|Your branch |## |Changes (?:to be|not staged)|Untracked files|Unmerged paths)/,
    RANK.total,
  );
  output.keepAll(/^(?:UU|AA|DD|[AD]U|U[AD]) |^\t(?:both \w+|\w+ by (?:us|them)):/, RANK.error);
  let section = 0;
  const entries = new Map<Line, string>();
  for (const line of output.lines) {
    if (line.head.endsWith(':')) section++;
    const status = /^\t(?:([a-z ]+): {2}|(?=\S))|^([ MADRCT?]{2}) \S/.exec(line.head);
    if (status && line.rank === 0) entries.set(line, `${section} ${status[1] ?? status[2] ?? ''}`);
  }
  if (entries.size <= 4 * output.limit('git.status')) return output.keep([...entries.keys()], RANK.unusual);
  for (const same of groupBy(entries.keys(), (line) => entries.get(line) ?? '').values())
    output.cap(same, 'git.status', RANK.unusual);
}

function readLog(output: OutputLines): void {
  const commits = output.undecided(COMMIT);
  const limit = output.limit('git.commits');
  for (const [at, commit] of commits.entries()) {
    const body = output.following(commit, ({ head }) => /^$|^ |^(?:Author|Date|Merge|Commit)\w*:/.test(head));
    if (at >= limit) {
      output.cut([commit, ...body], 'git.commits');
      continue;
    }
    const subject = body.find(({ head }) => head.startsWith('    '));
    output.keep(subject ? [commit, subject] : commit, RANK.context);
    if (at < 3) output.keep(body.filter(({ head }) => head).slice(0, 25), RANK.detail);
    output.cut(body, 'git.message');
  }
  if (commits.length > limit) output.notes.push(`+${commits.length - limit} older commits`);
}
