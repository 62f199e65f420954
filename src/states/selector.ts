import { MemoryctlError, findNearest, UsageError } from '../core/errors.js';
import { parseRef } from '../core/ids.js';
import type { PlacedState } from '../core/records.js';
import { formatStateLabel } from '../core/state.js';

/** A way to name states, as typed. */
export type Selector = { text: string } & ({ ref: string } | { thread?: string; pick: Pick });

type Point = { by: 'number' | 'index'; value: number } | { by: 'digest'; value: string } | { by: 'latest' };
export type Pick = Point | { by: 'range'; from: Point; to: Point };

const FORMS = 'n103, latest, n100..n109, <thread>@n103, a ref such as s_9d41, @window:N, @index:N or @m:<digest>';

export function parseSelector(text: string): Selector {
  if (parseRef(text)) return { text, ref: text };
  const at = text.lastIndexOf('@');
  const rest = text
    .slice(at + 1)
    .trim()
    .toLowerCase();
  const [from, to, ...more] = rest.split('..').map(parsePoint);
  if (from && !rest.includes('..')) return { text, thread: threadPart(text), pick: from };
  if (from && to && more.length === 0) return { text, thread: threadPart(text), pick: { by: 'range', from, to } };
  const digits = /\d+/.exec(rest)?.[0];
  const [guess] = findNearest(rest, ['latest', `n${digits ?? 1}`], (choice) => [choice]);
  throw new UsageError(
    `"${text}" is not a selector. Did you mean ${text.slice(0, at + 1)}${guess}? Selectors are ${FORMS}.`,
  );
}

/** The `<thread>` of `<thread>@n103`. */
export function threadPart(selector: string): string | undefined {
  return selector.slice(0, Math.max(0, selector.lastIndexOf('@'))) || undefined;
}

/** The states that `pick` names, oldest first; none if the thread lacks any of them. */
export function pickStates<S extends PlacedState>(states: S[], pick: Pick): S[] {
  if (pick.by !== 'range') return pickPoint(states, pick);
  const ends = [pick.from, pick.to].flatMap((point) => pickPoint(states, point)).map((each) => states.indexOf(each));
  return ends.length === 2 ? states.slice(Math.min(...ends), Math.max(...ends) + 1) : [];
}

/** For an error message: what the thread does have, such as `n1..n109`. */
export function describeStates(states: PlacedState[]): string {
  const numbered = states.filter((each) => each.number !== null);
  const [first, last] = [numbered[0], numbered.at(-1)];
  if (!first || !last) return states.map(formatStateLabel).join(', ') || 'no states';
  const gapless = (last.number ?? 0) - (first.number ?? 0) === numbered.length - 1;
  return gapless && first !== last
    ? `${formatStateLabel(first)}..${formatStateLabel(last)}`
    : numbered.slice(-12).map(formatStateLabel).join(', ');
}

function parsePoint(text: string): Point | undefined {
  if (text === 'latest') return { by: 'latest' };
  const [, word, digits] = /^(n|window:|index:)(\d{1,9})$/.exec(text) ?? [];
  if (word) return { by: word === 'index:' ? 'index' : 'number', value: Number(digits) };
  const digest = /^m:(?:sha256:)?([0-9a-f]+)$/.exec(text)?.[1];
  return digest ? { by: 'digest', value: `sha256:${digest}` } : undefined;
}

function pickPoint<S extends PlacedState>(states: S[], point: Point): S[] {
  if (point.by === 'latest') return states.slice(-1);
  if (point.by !== 'digest') {
    const numbered = states.filter((each) => each.number !== null);
    return numbered.filter((each, index) => (point.by === 'index' ? index + 1 : each.number) === point.value);
  }
  const found = states.filter((each) => each.state.digest.startsWith(point.value));
  if (new Set(found.map((each) => each.state.digest)).size <= 1) return found.slice(-1);
  throw new MemoryctlError(
    `The digest ${point.value} fits ${found.map(formatStateLabel).join(', ')}. Give more of its digits.`,
  );
}
