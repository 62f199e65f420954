import { count } from '../core/tokens.js';
import type { Overview } from './overview.js';

/** `branch tokens; 12 turns, 5 files, 3 commits, pull request 12; 2 compactions`. */
export function describeWork(thread: Overview & { branch: string | null; states: number }): string {
  const branch = thread.workBranch ?? thread.branch;
  const { turns, files, commits, pullRequests, states } = thread;
  const numbers = pullRequests.map((url) => /\d+$/.exec(url)?.[0] ?? url);
  const work = [
    count(turns, 'turn'),
    files > 0 && count(files, 'file'),
    commits > 0 && count(commits, 'commit'),
    numbers.length > 3 && count(numbers.length, 'pull request'),
    ...(numbers.length > 3 ? [] : numbers.map((number) => `pull request ${number}`)),
  ];
  return [branch && `branch ${branch}`, work.filter(Boolean).join(', '), states > 0 && count(states, 'compaction')]
    .filter(Boolean)
    .join('; ');
}
