import { randomUUID } from 'node:crypto';
import { requireDurable, type Context } from '../../context/context.js';
import { MAX_NOTICE_BYTES } from '../../context/hook-call.js';
import { MemoryctlError } from '../../core/errors.js';
import { recordId, stateRef } from '../../core/ids.js';
import { buildInjectionNote } from '../../core/injection.js';
import type { InjectedState } from '../../core/records.js';
import { listTextItems } from '../../hosts/clones.js';
import type { Host } from '../../hosts/host.js';
import { requireHost } from '../../hosts/index.js';
import { findFaults } from '../../setup/faults.js';
import { hasOwnPiece, mapInstallation } from '../../setup/installed.js';
import { findPluginObstacles, hasPlugin } from '../../setup/plugin.js';
import { findThread } from '../../store/threads.js';
import { composeInjection, suggestClone, type Request } from './compose.js';
import { enqueue, listQueued } from './queue.js';
import type { Outcome } from './types.js';

/** Queues the memory, as text, for the receiver's next hook. */
export function injectThroughHook(context: Context, request: Request): Outcome {
  const { store } = context;
  const { receiver } = request;
  const host = requireHost(receiver.host);
  const isSubagent = typeof findThread(store, receiver)?.parent === 'string';
  const problem = isSubagent
    ? "A subagent's hooks deliver no injections. Inject into the thread that started it."
    : findHookProblem(context, host);
  if (problem) throw new MemoryctlError(`${problem}\n${suggestClone(request)}`);
  requireDurable(context);
  const { states, skipped } = store.write(() => {
    const pending = listQueued(context, receiver).flatMap(({ record }) => record.states?.map(({ id }) => id) ?? []);
    const content = composeInjection(context, request, pending, MAX_NOTICE_BYTES);
    if (content.states.length === 0) return content;
    content.save?.();
    const note = buildInjectionNote(recordId('injected', randomUUID()), Date.now(), content.states.map(asDelivered));
    const texts = listTextItems(content).map(({ text }) => text);
    enqueue(context, receiver, note, texts.join('\n'));
    return content;
  });
  const digested = states.flatMap(({ id, kind }) => (kind === 'opaque' ? stateRef(id) : []));
  if (digested.length > 0)
    context.warn(
      `${host.title} cannot read the encrypted ${digested.join(', ')}, and gets a digest of the turns before instead.`,
    );
  return { states, skipped, delivery: 'next-hook' };
}

function asDelivered(state: InjectedState): InjectedState {
  return state.kind === 'opaque' ? { ...state, from: `${state.from}, as a digest of its turns` } : state;
}

/** Why no hook of this host would deliver anything, as far as its settings show. */
function findHookProblem(context: Context, host: Host): string | undefined {
  if (!host.runtime?.hooks) return `${host.title} has no hook that could deliver it, so nothing was queued.`;
  const isSetUp = hasOwnPiece(context, host.name, 'hooks');
  if (!isSetUp && !hasPlugin(context, host))
    return `${host.title} has no hook of memoryctl to deliver it, so nothing was queued. Run memoryctl setup ${host.name}, and resume the thread.`;
  const faults = isSetUp
    ? mapInstallation(context, host, findFaults).filter(({ kind }) => kind === 'broken')
    : findPluginObstacles(context, host);
  const fault = faults.find(({ piece }) => piece === 'hooks');
  return (
    fault &&
    `The hooks of ${host.title} would not deliver it, so nothing was queued. ${fault.problem} ${fault.fix ?? ''}`.trim()
  );
}
