/** Finds the pin that a ref names, and decides who may change it. */
import { describePin, formatPinText } from '../briefing/pin-info.js';
import type { Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { formatRef, parseRef } from '../core/ids.js';
import type { PinAuthor } from '../core/records.js';
import { oneLine } from '../core/tokens.js';
import { isInsideAgent } from '../hosts/runtimes.js';
import { findPinEnd, listEveryPin, type Pin } from '../store/pins.js';
import { refuseIfForgotten } from './names.js';

/** Who is calling. A caller can ask to count as an agent, but an agent cannot ask to count as the user. */
export function findPinAuthor({ env }: Context, asAgent = false): PinAuthor {
  return asAgent || isInsideAgent(env) ? 'agent' : 'user';
}

/** The live pin of this project that `ref` names, if `author` may replace or remove it. */
export function requireChangeablePin({ store, workspace }: Context, ref: string, author: PinAuthor): Pin {
  const parsed = parseRef(ref);
  if (!parsed)
    throw new UsageError(`"${oneLine(ref, 80)}" is not a pin's ref, such as m_31a0. To list them: memoryctl pins`);
  const named = listEveryPin(store, [workspace]).filter(({ id }) => parsed.prefix === 'm' && id.startsWith(parsed.hex));
  const live = named.filter(({ id }) => !findPinEnd(store, id));
  if (live.length > 1)
    throw new UsageError(`${ref} fits several pins: ${live.slice(0, 5).map(formatRef).join(', ')}. Give more digits.`);
  if (live[0]) {
    refuseUserPin(live[0], author);
    return live[0];
  }
  const ended = named[0] && describePin(store, named[0]);
  if (ended) {
    const next = ended.current ? `The pin in its place is ${ended.current.ref}.` : 'To list the pins: memoryctl pins';
    throw new MemoryctlError(`The pin ${ref} was already ${ended.status}. ${next}`);
  }
  refuseIfForgotten(store, ref);
  throw new MemoryctlError(`This project has no pin ${ref}. To list them: memoryctl pins`);
}

export function refuseUserPin(pin: Pin, author: PinAuthor): void {
  if (author === 'user' || pin.by === 'agent') return;
  const ref = formatRef(pin);
  throw new MemoryctlError(
    `${ref} ("${oneLine(formatPinText(pin), 60)}") is the user's pin, which an agent cannot replace or remove. The user can, in a terminal outside the agent.`,
  );
}
