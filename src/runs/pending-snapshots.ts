import fs from 'node:fs';
import path from 'node:path';
import { allowWrites, type Context } from '../context/context.js';
import type { HookCall } from '../context/hook-call.js';
import { listMarkerFiles, readMarkerFile, removeMarkerFile, writeMarkerFile } from '../context/marker-files.js';
import { recordId } from '../core/ids.js';
import type { CommandRecord, ThreadKey, TreeSnapshot } from '../core/records.js';
import type { ThreadCommand } from '../evidence/thread-commands.js';
import { snapshotTree } from '../evidence/tree-snapshot.js';
import { parseSteps } from '../filters/command-line.js';
import type { EndedCommand } from '../hosts/runtime.js';
import { findProjectFolder } from '../hosts/runtimes.js';
import { tryLstat } from '../io/files.js';
import { isExcluded } from '../projects/exclusions.js';
import { readHistory } from '../store/history.js';
import { addTreeSnapshot } from '../store/records.js';
import { findThread, listSubagents, type Thread } from '../store/threads.js';
import { findWorkspace, findWorktree } from '../workspace/locate.js';
import { readTree, type Tree } from '../workspace/tree.js';

/** A tree snapshot whose command is not imported yet: a hook runs before the host writes the result. */
interface PendingSnapshot {
  thread: ThreadKey;
  call: string;
  at: number;
  mark: TreeSnapshot;
  /** When a tracked file last changed. Set only if the hook was not told when the command began. */
  changedAt?: number;
}

const COMMANDS_SEARCHED = 5000;
const MAX_SEARCHED_CHARACTERS = 100_000;
/** A thread that has gone on for this long without the command's record will never have it. */
const GIVE_UP_MS = 3_600_000;

/** Whether the user has asked that nothing be kept of this folder. */
export function isFolderExcluded({ cwd, store }: Context): boolean {
  return isExcluded(store, cwd);
}

/** The tree that a command has just run on. Undefined outside a repository, or if it may have run in another. */
export function readTreeAfterCommand({ cwd, env }: Context, { command }: EndedCommand): Tree | undefined {
  const root = findWorktree(cwd);
  // git runs programs that a repository's config names, so avoid one that a sandboxed command could have made.
  if (root === undefined || findWorkspace(findProjectFolder(env) ?? cwd) !== findWorkspace(cwd)) return undefined;
  const leaves = parseSteps(command).some(
    ({ folders }) =>
      folders.some((folder) => /^[~$-]/.test(folder)) || findWorktree(path.resolve(cwd, ...folders)) !== root,
  );
  return leaves ? undefined : readTree(cwd, env);
}

export function savePendingSnapshot(context: Context, { thread }: HookCall, ended: EndedCommand, tree: Tree): void {
  const { id, command, output, startedAt } = ended;
  const start = { at: startedAt ?? Infinity, cwd: context.cwd, tree };
  const changes = tree.modified.map((file) => tryLstat(path.join(tree.root, file))?.mtimeMs ?? 0);
  const pending: PendingSnapshot = {
    thread,
    call: id,
    at: Date.now(),
    mark: snapshotTree(start, tree, `${command}\n${output.slice(-MAX_SEARCHED_CHARACTERS)}`),
    changedAt: startedAt === undefined ? changes.reduce((a, b) => Math.max(a, b), 0) : undefined,
  };
  writeMarkerFile(path.join(pendingFolder(context), `${recordId(thread.id, id)}.json`), pending);
}

/** Attaches the pending snapshots of this workspace to the commands that have been imported since. */
export function attachPendingSnapshots(context: Context): void {
  if (!fs.existsSync(path.join(context.home, 'hooks', 'trees'))) return;
  const files = listMarkerFiles(pendingFolder(context));
  if (files.length === 0 || !allowWrites(context)) return;
  const { store } = context;
  const commands = new Map<number, ReturnType<typeof indexCommands>>();
  for (const file of files) {
    const { thread: key, call = '', at = 0, mark, changedAt } = readMarkerFile(file) as Partial<PendingSnapshot>;
    const thread = key && findThread(store, key);
    if (!thread || !mark) continue;
    if (!commands.has(thread.key)) commands.set(thread.key, indexCommands(context, thread));
    const found = commands.get(thread.key)?.get(call);
    if (found && findWorktree(found.record.cwd ?? mark.root) === mark.root) {
      // The command began after the previous record, so a later change may have happened while it ran.
      const [previous = found] = readHistory(store, found.thread, { before: found.position, limit: 1, last: true });
      const moved = mark.moved || (changedAt ?? 0) > (previous.record.at ?? 0) + 1 || undefined;
      addTreeSnapshot(store, found.key, { ...mark, moved });
    }
    if (store.durable && (found || (thread.activeAt ?? 0) > at + GIVE_UP_MS)) removeMarkerFile(file);
  }
}

/** The finished commands of a thread and its subagents, by the host's call id. */
function indexCommands({ store }: Context, thread: Thread): Map<string | undefined, ThreadCommand> {
  const query = { tags: ['command' as const], limit: COMMANDS_SEARCHED, last: true };
  const commands = [thread, ...listSubagents(store, thread)].flatMap(({ key }) =>
    readHistory<CommandRecord>(store, key, query).map((each) => ({ ...each, thread: key })),
  );
  // Some providers restart their call ids in each response. A repeated id is ambiguous, so it is dropped.
  const byId = new Map(commands.map((each) => [each.record.externalId, each]));
  const ambiguous = commands.filter((each) => each.record.running || byId.get(each.record.externalId) !== each);
  for (const { record } of ambiguous) byId.delete(record.externalId);
  return byId;
}

function pendingFolder({ home, workspace }: Context): string {
  return path.join(home, 'hooks', 'trees', recordId(workspace).slice(0, 16));
}
