import type { CommandRecord } from '../core/records.js';
import type { Stored } from '../store/records.js';

export interface Commit {
  kind: 'commit';
  /** Unknown if git printed none, as with `git commit -q`. */
  hash?: string;
  branch?: string;
  subject: string;
  amends: boolean;
}

/** Something that a command did to the repository or its remote. */
export type GitEvent =
  | Commit
  /** Agents try things out in throw-away repositories, whose commits are not the project's. */
  | { kind: 'scratch-commit'; hash: string; subject: string }
  | { kind: 'branch' | 'push'; name: string }
  | { kind: 'pull-request'; url: string };

const WRITES =
  /\bgit\b.{0,200}? (?:commit|cherry-pick|revert|rebase|merge|checkout|switch|push)\b|\b(?:gh pr|glab mr) create\b/;
const COMMIT_STEP = /(?:^|[;&|(]\s*)git(?: -[Cc] \S+)* commit\b/gm;
const RUNS_SCRIPT =
  /(?:\b(?:ba|z)?sh +\S+|(?:^|[;&] *)\.{0,2}\/\S+)\.(?:sh|bash)\b|\b(?:make|just|run) \S*(?:commit|release)/m;
const IN_SCRATCH_FOLDER = /\bmktemp\b|(?:\bcd |-C |(?:DIR|REPO)\w*=)"?(?:\/private)?\/(?:tmp|var\/folders)\//;
const COMMITTED = /^\[(?:detached HEAD|(\S{1,200}))(?: \(.{1,40}\))? ([0-9a-f]{7,40})\] (.*)$/gm;
const NEW_BRANCH = /^Switched to a new branch '(.+)'$/gm;
const QUIET_NEW_BRANCH =
  /(?:^|(?:;|&&) *)git (?:checkout|switch)(?=[^;&|\n]{0,200} (?:-q|--quiet\b))(?: -q| --quiet)? -q?[bc] ([\w./-]+)(?![^\s;&])/gm;
const PUSHED = /^ +(?:[+*] )? *(?:[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}|\[new (?:branch|tag)\]) +\S+ -> (\S+)/gm;
const PUSHED_TO_SERVER = /^To (?!\/|file:)\S+:/m;
const MOVED_TO = /^ +(?:\+ )?[0-9a-f]{7,}\.{2,3}([0-9a-f]{7,}) /m;
const PULL_REQUEST = /^https?:\/\/\S+\/(?:pull|merge_requests)\/\d+$/gm;

/** Whether the command's output is worth reading for git events. */
export function mayChangeGit({ command }: CommandRecord): boolean {
  return WRITES.test(command) || RUNS_SCRIPT.test(command);
}

/** Finds the git events in a command's output. A failed attempt prints no report, so it gives no event. */
export function findGitEvents(run: Stored<CommandRecord>, output: string): GitEvent[] {
  const { command, cwd } = run.record;
  const amends = command.includes('--amend');
  const commits = [...output.matchAll(COMMITTED)].map(([, branch, hash, subject = '']): Commit => ({
    kind: 'commit',
    branch,
    hash,
    subject,
    amends,
  }));
  const made = commits.length > 0 ? commits : findQuietCommits(run, output);
  if (IN_SCRATCH_FOLDER.test(command) && !(cwd && command.includes(cwd)) && !PUSHED_TO_SERVER.test(output))
    return made.flatMap(({ hash, subject }) => (hash ? { kind: 'scratch-commit', hash, subject } : []));
  const named = (kind: 'branch' | 'push', pattern: RegExp): GitEvent[] =>
    [...output.matchAll(pattern)].map(([, name = '']) => ({ kind, name }));
  const urls = /\b(?:gh pr|glab mr) create\b/.test(command) && !run.failed ? (output.match(PULL_REQUEST) ?? []) : [];
  return [
    ...named('branch', NEW_BRANCH),
    ...findQuietBranches(run, output),
    ...made,
    ...named('push', PUSHED),
    ...urls.map((url): GitEvent => ({ kind: 'pull-request', url })),
  ];
}

/** `git checkout -q -b` prints only its errors. A here-document may be a script that was never run. */
function findQuietBranches({ record }: Stored<CommandRecord>, output: string): GitEvent[] {
  if (record.exitCode !== 0 || /^(?:fatal|error): /m.test(output)) return [];
  const [steps = ''] = record.command.split('<<');
  return [...steps.matchAll(QUIET_NEW_BRANCH)].map(([, name = '']) => ({ kind: 'branch', name }));
}

/** `git commit -q` prints nothing, so look for its hash in a later `git log` or `git push`, or for a clean exit. */
function findQuietCommits({ record }: Stored<CommandRecord>, output: string): Commit[] {
  const starts = [...record.command.matchAll(COMMIT_STEP)].map(({ index }) => index);
  return starts.flatMap((start, at): Commit[] => {
    const step = record.command.slice(start, starts[at + 1]);
    const subject = (/^.*<<-?\s*['"]?\w+.*\n\s*(.+)/.exec(step) ??
      /^.*? -[a-z]*m ["']([^"'\n]+)/.exec(step))?.[1]?.trim();
    if (!subject) return [];
    const logged = output.split('\n').find((line) => /^[0-9a-f]{7,40} /.test(line) && line.trimEnd().endsWith(subject));
    const isQuiet = record.exitCode === 0 && / (?:-q\w*|--quiet) /.test(step);
    // A push names only the last commit.
    const mayBePushed = isQuiet && at === starts.length - 1 && !output.includes('nothing to commit');
    const hash = logged?.split(' ')[0] ?? (mayBePushed ? MOVED_TO.exec(output)?.[1] : undefined);
    const amends = step.includes('--amend');
    return hash || (isQuiet && output.trim() === '') ? [{ kind: 'commit', hash, subject, amends }] : [];
  });
}

export function describeGitEvent(event: GitEvent): string {
  switch (event.kind) {
    case 'commit':
      return `${event.amends ? 'amended commit' : 'commit'} ${[event.hash, event.subject].filter(Boolean).join(' ')}`;
    case 'scratch-commit':
      return `in a scratch folder, commit ${event.hash} ${event.subject}`;
    case 'branch':
      return `new branch ${event.name}`;
    case 'push':
      return `pushed ${event.name}`;
    case 'pull-request':
      return `pull request ${event.url}`;
  }
}

/** The last branch that git's output names. Some hosts record only the branch at the start of a thread. */
export function findLastBranch(events: GitEvent[]): string | undefined {
  const names = events.map((event) =>
    event.kind === 'commit' ? event.branch : event.kind === 'branch' ? event.name : undefined,
  );
  return names.findLast((name) => name !== undefined);
}
