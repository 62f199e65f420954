import fs from 'node:fs';
import path from 'node:path';
import { allowWrites, type Context } from '../context/context.js';
import { isExcluded } from '../context/excluded.js';
import type { EndedCommand, HookCall } from '../context/hook-call.js';
import { readSlip, slipsIn, takeSlip, writeSlip } from '../context/marker-files.js';
import { recordId } from '../core/ids.js';
import type { CommandRecord, ThreadKey, TreeMark } from '../core/records.js';
import { markTree } from '../evidence/tree-mark.js';
import { stepsOf } from '../filters/command-line.js';
import { findProjectFolder } from '../hosts/runtimes.js';
import { excludedFolders } from '../store/excluded.js';
import { historyOf, type Positioned } from '../store/history.js';
import { findThread, subagentsOf, type Thread } from '../store/threads.js';
import { setTreeMark } from '../store/tree-marks.js';
import { workspaceOf, worktreeOf } from '../workspace/locate.js';
import { readTree, statsOf, type Tree } from '../workspace/tree.js';

/** A hook runs before the host has written the command's result, so the mark waits until that has been imported. */
interface Waiting {
  thread: ThreadKey;
  call: string;
  at: number;
  mark: TreeMark;
  /** Where the hook was not told when the command began: when a tracked file last changed. */
  changedAt?: number;
}

const COMMANDS_SEARCHED = 5000;
const NAMING_CHARACTERS = 100_000;
/** A thread that has gone on for this long without the command's record will never have it. */
const GIVE_UP_MS = 3_600_000;

/** Whether the user has asked that nothing be kept of this folder. */
export function isOffLimits({ cwd, store }: Context): boolean {
  return isExcluded(cwd, excludedFolders(store));
}

/** The tree that a command has just run on. Undefined outside a repository, or if it may have run in another. */
export function treeAfter({ cwd, env }: Context, { command }: EndedCommand): Tree | undefined {
  const root = worktreeOf(cwd);
  // git runs what a repository's config names, so it is not started in one that a sandboxed command could have made.
  if (root === undefined || workspaceOf(findProjectFolder(env) ?? cwd) !== workspaceOf(cwd)) return undefined;
  const leaves = stepsOf(command).some(
    ({ folders }) =>
      folders.some((folder) => /^[~$-]/.test(folder)) || worktreeOf(path.resolve(cwd, ...folders)) !== root,
  );
  return leaves ? undefined : readTree(cwd, env);
}

export function leaveTreeMark(context: Context, { thread }: HookCall, ended: EndedCommand, tree: Tree): void {
  const { id, command, output, startedAt } = ended;
  const start = { at: startedAt ?? Infinity, cwd: context.cwd, tree };
  const changes = tree.modified.map((file) => statsOf(path.join(tree.root, file))?.mtimeMs ?? 0);
  const waiting: Waiting = {
    thread,
    call: id,
    at: Date.now(),
    mark: markTree(start, tree, `${command}\n${output.slice(-NAMING_CHARACTERS)}`),
    changedAt: startedAt === undefined ? changes.reduce((a, b) => Math.max(a, b), 0) : undefined,
  };
  writeSlip(path.join(folderOf(context), `${recordId(thread.id, id)}.json`), waiting);
}

/** Gives each imported command of this workspace the mark that waits for it. */
export function attachTreeMarks(context: Context): void {
  if (!fs.existsSync(path.join(context.home, 'hooks', 'trees'))) return;
  const files = slipsIn(folderOf(context));
  if (files.length === 0 || !allowWrites(context)) return;
  const { store } = context;
  const commands = new Map<number, ReturnType<typeof commandsOf>>();
  for (const file of files) {
    const { thread: key, call = '', at = 0, mark, changedAt } = readSlip(file) as Partial<Waiting>;
    const thread = key && findThread(store, key);
    if (!thread || !mark) continue;
    if (!commands.has(thread.key)) commands.set(thread.key, commandsOf(context, thread));
    const found = commands.get(thread.key)?.get(call);
    if (found && worktreeOf(found.record.cwd ?? mark.root) === mark.root) {
      // It began after the record before it.
      const [previous = found] = historyOf(store, found.thread, { before: found.position, limit: 1, last: true });
      const moved = mark.moved || (changedAt ?? 0) > (previous.record.at ?? 0) + 1 || undefined;
      store.write(() => setTreeMark(store, found.key, { ...mark, moved }));
    }
    if (store.durable && (found || (thread.activeAt ?? 0) > at + GIVE_UP_MS)) takeSlip(file);
  }
}

/** The finished commands of a thread and its subagents, by the host's id. */
function commandsOf(
  { store }: Context,
  thread: Thread,
): Map<string | undefined, Positioned<CommandRecord> & { thread: number }> {
  const commands = [thread, ...subagentsOf(store, thread)].flatMap(({ key }) =>
    historyOf<CommandRecord>(store, key, { tags: ['command'], limit: COMMANDS_SEARCHED, last: true }).map((each) => ({
      ...each,
      thread: key,
    })),
  );
  // Some providers number their calls anew in each response, and such an id names nothing.
  const byId = new Map(commands.map((each) => [each.record.externalId, each]));
  const doubtful = commands.filter((each) => each.record.running || byId.get(each.record.externalId) !== each);
  for (const { record } of doubtful) byId.delete(record.externalId);
  return byId;
}

function folderOf({ home, workspace }: Context): string {
  return path.join(home, 'hooks', 'trees', recordId(workspace).slice(0, 16));
}
