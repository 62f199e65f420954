/** Which transcripts a read must import first. This runs over thousands before every read, so it does little for each. */
import type { Context } from '../context/context.js';
import type { ThreadKey } from '../core/records.js';
import { isFileError, type Transcript } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import { callerIds } from '../hosts/runtimes.js';
import { threadPart } from '../states/selector.js';
import { subagentsOf, threadsLike } from '../store/threads.js';
import { glanceOf, isAttached, readingOf, saveGlance, signaturesOf } from '../store/transcripts.js';
import { isNamedBy } from '../threads/names.js';
import { workspaceOf } from '../workspace/locate.js';
import { signatureOf } from './transcripts.js';

export interface Reach {
  /** Every workspace. */
  all?: boolean;
  /** Threads named by the user, wherever they are. */
  threads?: (string | undefined)[];
  /** Selectors, which may name threads too. */
  selectors?: string[];
}

/** Those within reach that have changed since they were read. */
export function staleAmong(context: Context, transcripts: Transcript[], reach: Reach): Transcript[] {
  if (transcripts.length === 0) return [];
  const { store, workspace } = context;
  const glances = new Map<Transcript, string>();
  const startOf = (transcript: Transcript): string | undefined => {
    const known = glances.get(transcript) ?? glanceOf(store, transcript);
    const found = known ?? glanceAt(transcript);
    if (found && !known) glances.set(transcript, found);
    return found;
  };
  const { named, subagents } = namedAmong(context, transcripts, reach);
  // A named thread's subagents, forks and source share its workspace.
  const started = [workspace, ...named.flatMap((each) => startOf(each) ?? [])];
  const asked = new Set([...named, ...subagents]);
  const isNear = (each: Transcript): boolean =>
    started.includes(startOf(each) ?? '') || reach.all || asked.has(each) || isAttached(store, each, workspace);

  const within = reach.all ? undefined : { started, imported: workspace };
  const signatures: Record<string, Record<string, string | null>> = {};
  const stale = transcripts.filter((each) => {
    const last = (signatures[each.host] ??= signaturesOf(store, each.host, within))[each.id];
    if (typeof last === 'string') return last !== signatureOf(each);
    if (last === null ? !asked.has(each) : !isNear(each)) return false;
    return readingOf(store, each).signature !== signatureOf(each);
  });
  if (glances.size > 0 && store.durable)
    store.write(() => glances.forEach((found, transcript) => saveGlance(store, transcript, found)));
  return stale;
}

/** The threads that the user or the calling agent names, and those of their subagents that the store knows. */
function namedAmong(
  { store, env }: Context,
  transcripts: Transcript[],
  { threads = [], selectors = [] }: Reach,
): { named: Transcript[]; subagents: Transcript[] } {
  const names = [...threads, ...selectors.map(threadPart), ...callerIds(env)].filter((name) => name !== undefined);
  if (names.length === 0) return { named: [], subagents: [] };
  const isNamed = ({ host, id }: ThreadKey): boolean =>
    names.some((name) => isNamedBy(id, name) || name === `${host}:${id}`);
  const known = names.flatMap((name) => threadsLike(store, name));
  const below = new Set(
    known.filter(isNamed).flatMap((each) => subagentsOf(store, each).map(({ host, id }) => `${host}:${id}`)),
  );
  return {
    named: transcripts.filter(isNamed),
    subagents: below.size > 0 ? transcripts.filter(({ host, id }) => below.has(`${host}:${id}`)) : [],
  };
}

function glanceAt(transcript: Transcript): string | undefined {
  try {
    const cwd = requireHost(transcript.host).cwdOf(transcript);
    return cwd === undefined ? undefined : workspaceOf(cwd);
  } catch (error) {
    if (isFileError(error)) return undefined;
    throw error;
  }
}
