/** Selects the command results that go into a handoff. */
import { isFileRead, isOwnAnswer } from '../filters/command-line.js';
import type { Store } from '../store/store.js';
import { CheckRuns } from './check-runs.js';
import { failingChecks } from './failures.js';
import { findRerun } from './find-rerun.js';
import type { TreeReader } from './freshness.js';
import { coversCheck } from './settle.js';
import { listThreadCommands, type ThreadCommand } from './thread-commands.js';

/** `rerun`: it failed, and a later run passed. `failed`: the last failure, if it is no check and was not run again. */
export type ResultStatus = 'failing' | 'passing' | 'rerun' | 'failed';

/** The newest results of each status up to its limit, oldest first, and how many failing checks were left out. */
export function selectResults(
  store: Store,
  thread: number,
  limits: Record<Exclude<ResultStatus, 'failed'>, number>,
  treeFor?: TreeReader,
): { results: { command: ThreadCommand; standing: ResultStatus }[]; omitted: number } {
  const commands = listThreadCommands(store, thread);
  const failing = failingChecks(store, thread, treeFor).map(({ run }) => run.key);
  const statuses = new Map<number, ResultStatus>(failing.slice(-limits.failing).map((key) => [key, 'failing']));
  for (const { key } of listLastPasses(store, commands, limits.passing, treeFor)) statuses.set(key, 'passing');

  const [open, own, seen] = [new Set(failing), new Set(commands.map(({ key }) => key)), new Set<string>()];
  const room = { rerun: limits.rerun, failed: 1 };
  for (const each of commands.toReversed()) {
    const { command } = each.record;
    if (room.rerun + room.failed === 0) break;
    if (!each.failed || seen.has(command) || isFileRead(command) || isOwnAnswer(command)) continue;
    seen.add(command);
    if (seen.size > 1) room.failed = 0;
    if (open.has(each.key)) continue;
    const rerun = findRerun(store, each, each, treeFor)?.rerun;
    const standing = rerun ? 'rerun' : 'failed';
    if (room[standing] === 0 || (rerun && !(rerun.passed && own.has(rerun.key)))) continue;
    room[standing]--;
    statuses.set(each.key, standing);
    if (rerun) statuses.set(rerun.key, 'passing');
  }
  const results = commands.flatMap((command) => {
    const standing = statuses.get(command.key);
    return standing ? { command, standing } : [];
  });
  return { results, omitted: Math.max(0, failing.length - limits.failing) };
}

/** The checks that passed and were not run again, newest first. */
function listLastPasses(store: Store, commands: ThreadCommand[], limit: number, treeFor?: TreeReader): ThreadCommand[] {
  const runs = new CheckRuns(store);
  const [passes, seen]: [ThreadCommand[], Set<string>] = [[], new Set()];
  for (const each of commands.toReversed()) {
    if (passes.length === limit) break;
    const checks = each.passed && !seen.has(each.record.command) ? runs.readChecks(each) : [];
    if (checks.length === 0) continue;
    seen.add(each.record.command);
    // Most are covered by a pass that is already listed, which is quicker to see than a rerun is to find.
    const later = passes.flatMap((pass) => runs.readChecks(pass));
    const covered = checks.every((check) => later.some((other) => coversCheck(other, check)));
    if (!covered && !findRerun(store, each, each, treeFor)) passes.push(each);
  }
  return passes;
}
