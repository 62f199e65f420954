import packageJson from '../../../package.json' with { type: 'json' };
import type { Context } from '../../context/context.js';
import type { ClonePlan } from '../../core/clone.js';
import { errorMessage } from '../../core/errors.js';
import { sanitize } from '../../core/frame.js';
import { obj } from '../../core/json.js';
import { hasThreadIndex } from '../../hosts/codex/clone.js';
import { Daemon } from '../../hosts/codex/daemon.js';
import { codex } from '../../hosts/codex/index.js';
import type { RpcClient } from '../../hosts/codex/rpc.js';
import { resolveHome } from '../../hosts/host.js';
import { startServer } from './app-server-session.js';

const TIMEOUT_MS = 15_000;

/**
 * Has Codex list a clone in the picker of `codex resume`, which shows only the threads in Codex's database. The clone
 * also gets a name, or it would look like its source there. No model is asked, and a failure is only a warning.
 */
export async function addToPicker(context: Context, { id: threadId, title }: ClonePlan): Promise<void> {
  const home = resolveHome(codex, context);
  if (!hasThreadIndex(home, context.env)) return;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let server: RpcClient | undefined;
  try {
    server = await Daemon.connect(home, signal).catch(() => startServer(context, home));
    await server.initialize(packageJson.version, signal);
    // Reading a thread adds it to the database.
    const { thread } = await server.request('thread/read', { threadId }, signal);
    if (!obj(thread).name) await server.request('thread/name/set', { threadId, name: title }, signal);
  } catch (error) {
    const cause = signal.aborted ? 'Codex did not answer.' : sanitize(errorMessage(error));
    context.warn(`The picker of codex resume may not list the clone, so resume it by its id. ${cause}`);
  } finally {
    await server?.stop();
  }
}
