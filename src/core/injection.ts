import { sanitize } from './frame.js';
import { stateRef, threadName } from './ids.js';
import type { Lines } from './labels.js';
import type { InjectedState, NoteRecord, StateRecord } from './records.js';
import { oneLine } from './tokens.js';

/** When the model gets an injection: with its next turn, later in the running turn, or from the thread's next hook. */
export type Delivery = 'next-turn' | 'this-turn' | 'next-hook';

export interface Injection {
  host: string;
  /** The receiver's id. */
  thread: string;
  /** The refs of the states that it was given. */
  injected: string[];
  /** The refs of those that it had already, or that were on their way. */
  skipped: string[];
  /** Null if nothing was new. */
  delivery: Delivery | null;
}

const DELIVERIES: Record<Delivery, string> = {
  'next-turn': 'No turn was started; the model gets it with the next one.',
  'this-turn': 'The model gets it with its next request, unless this turn is interrupted first.',
  'next-hook':
    "The model gets it as text from the thread's next hook, unless a brief or another injection is due first.",
};

export function describeInjection({ host, thread, injected, skipped, delivery }: Injection): Lines {
  const name = threadName({ host, id: thread });
  const done = delivery === 'next-hook' ? `Queued ${injected.join(', ')} for` : `Injected ${injected.join(', ')} into`;
  return [
    delivery && `${done} ${name}. ${DELIVERIES[delivery]}`,
    skipped.length > 0 && `Skipped ${skipped.join(', ')}, which ${name} already has or is about to get.`,
  ];
}

export function toInjectedState({ id, kind, digest, bytes }: StateRecord, from: string): InjectedState {
  return { id, kind, digest, bytes, from: oneLine(sanitize(from), 150) };
}

/** The note that stands in a thread's history where it was given these states. */
export function buildInjectionNote(id: string, at: number | null, states: InjectedState[]): NoteRecord {
  const names = states.map((state) => (state.from ? `${stateRef(state.id)} (${state.from})` : stateRef(state.id)));
  return { type: 'note', kind: 'injected', id, at, text: `Given ${names.join(', ')}`, states };
}
