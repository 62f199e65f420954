import { recordId } from '../../src/core/ids.js';
import type { PlacedState, StateRecord, Timeline } from '../../src/core/records.js';
import { opaqueState, textState } from '../../src/core/state.js';
import { mergeStates } from '../../src/merge/merge.js';

/** A state, or the summary of a text state. */
type Step = StateRecord | string;

export function text(summary: string, fields: Partial<StateRecord> = {}): StateRecord {
  return { ...textState(summary), id: recordId(summary), at: null, ...fields };
}

export function opaque(name: string, fields: Partial<StateRecord> = {}): StateRecord {
  return { ...opaqueState(name), id: recordId('opaque', name), at: null, ...fields };
}

export function unreadable(name: string): StateRecord {
  return { ...opaqueState(undefined), id: recordId('unreadable', name), at: null };
}

export function placed(...steps: Step[]): PlacedState[] {
  let number = 0;
  return steps.map((step, at) => {
    const state = typeof step === 'string' ? text(step, { id: recordId(step, at) }) : step;
    return { state, number: state.kind === 'merged' ? null : ++number };
  });
}

export function thread(id: string, ...steps: Step[]): Timeline {
  return { thread: { host: 'codex', id }, states: placed(...steps) };
}

export function merge(named: StateRecord[], timelines: Timeline[], budget = 8000): StateRecord {
  return mergeStates(named, timelines, { budget, only: false }).state;
}

/** Merges the first and the last state of one thread. */
export function mergeAll(steps: Step[], budget = 8000): StateRecord {
  const timeline = thread('ferry', ...steps);
  const states = timeline.states.map(({ state }) => state);
  return merge([states[0]!, states.at(-1)!], [timeline], budget);
}

/** A summary with one bullet list under each Markdown heading. */
export function summary(sections: Record<string, string[]>): string {
  return Object.entries(sections)
    .map(([title, bullets]) => `## ${title}\n${bullets.map((bullet) => `- ${bullet}`).join('\n')}`)
    .join('\n\n');
}

export function filler(topic: string, amount: number): string[] {
  return Array.from({ length: amount }, (_, at) => `The \`${topic}Helper${at}\` reads src/${topic}/part${at}.ts`);
}
