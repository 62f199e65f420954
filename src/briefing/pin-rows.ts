import { takeFitting } from '../core/fit.js';
import { formatRef } from '../core/ids.js';
import { joinLines } from '../core/labels.js';
import { AUTHOR_LABELS } from '../core/pins.js';
import type { PinAuthor } from '../core/records.js';
import { age } from '../core/time.js';
import { byteLength, count } from '../core/tokens.js';
import type { Pin } from '../store/pins.js';
import type { Part } from './budget.js';
import { formatPinText } from './pin-info.js';

/** A pin of this project, or with `received` one that came in a handoff. */
export interface ShownPin extends Pick<Pin, 'id' | 'at' | 'text' | 'by'> {
  received?: boolean;
}

export const SENDER_LABELS: Record<PinAuthor, string> = { user: "the sender's user", agent: "the sender's agent" };

const LEAD = 'Pinned   ';
const INDENT = ' '.repeat(LEAD.length);
/** Always set aside, since otherwise a note that does not fit could take the room of the user's last pin. */
const RECEIPT_BYTES = measureRow(formatReceipt(9999));
/** The most that agents' notes take of any rendering, so that they leave room for the user's words. */
const NOTES_BYTES = 1600;
/** Pins outweigh every other row. */
const WEIGHT = 15;

/**
 * The `Pinned` rows within `bytes`: the user's pins, then a sender's, then agents' notes, each oldest first. Those that
 * do not fit are counted. With no `now` they have no ages, for a text that is read later.
 */
export function renderPins(pins: ShownPin[], bytes: number, now?: number): string {
  const rows = new Map(pins.map((pin) => [pin, formatRow(pin, now)]));
  const shown = selectPins(pins, bytes - RECEIPT_BYTES, (pin) => measureRow(rows.get(pin) ?? ''));
  const hidden = pins.length - shown.length;
  const lines = joinLines([...shown.map((pin) => rows.get(pin)), hidden > 0 && formatReceipt(hidden)], `\n${INDENT}`);
  return lines && byteLength(LEAD + lines) <= bytes ? LEAD + lines : '';
}

/** `renderPins` as a part of a rendering. */
export function pinsPart(pins: ShownPin[], now: number): Part {
  const whole = renderPins(pins, Infinity, now);
  const size = whole ? byteLength(whole) + 1 + RECEIPT_BYTES : 0;
  return { size, weight: WEIGHT, render: (bytes) => renderPins(pins, bytes, now) };
}

/** The newest pins that fit, in the order of `renderPins`. No note changes which of the user's pins are taken. */
export function selectPins<P extends ShownPin>(pins: P[], bytes: number, sizeOf: (pin: P) => number): P[] {
  const groups = [
    { limit: Infinity, members: pins.filter(({ by, received }) => by === 'user' && !received) },
    { limit: Infinity, members: pins.filter(({ by, received }) => by === 'user' && received) },
    { limit: NOTES_BYTES, members: pins.filter(({ by }) => by === 'agent') },
  ];
  let room = bytes;
  return groups.flatMap(({ limit, members }) => {
    const taken = takeFitting(members.reverse(), Math.min(room, limit), sizeOf, 'skip');
    room -= taken.reduce((sum, pin) => sum + sizeOf(pin), 0);
    return taken.reverse();
  });
}

/** An agent's note has its ref, since an agent may correct it. */
function formatRow(pin: ShownPin, now: number | undefined): string {
  const { id, at, by, received } = pin;
  const about = received
    ? [SENDER_LABELS[by]]
    : [AUTHOR_LABELS[by], now !== undefined && age(at, now), by === 'agent' && formatRef({ type: 'note', id })];
  return `${formatPinText(pin)} (${joinLines(about, ', ')})`;
}

function formatReceipt(hidden: number): string {
  return `${count(hidden, 'pin')} not shown: memoryctl pins`;
}

function measureRow(text: string): number {
  return INDENT.length + byteLength(text) + 1;
}
