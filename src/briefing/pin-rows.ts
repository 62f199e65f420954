import { takeFitting } from '../core/fit.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import { joinLines } from '../core/labels.js';
import { age } from '../core/time.js';
import { byteLength, count, oneLine } from '../core/tokens.js';
import type { Pin } from '../store/pins.js';
import type { Part } from './budget.js';

const LEAD = 'Pinned   ';
const INDENT = ' '.repeat(LEAD.length);

/**
 * The `Pinned` rows within `bytes`: the user's pins, then the agents' notes, each oldest first. If not all fit, the
 * newest are kept and the rest are counted. The notes never change which of the user's pins are shown.
 */
export function renderPins(pins: Pin[], bytes: number, now: number): string {
  const rows = pins
    .toSorted((a, b) => Number(a.by === 'agent') - Number(b.by === 'agent'))
    .map((pin) => ({ by: pin.by, text: formatPin(pin, now) }));
  const byPriority = ['user', 'agent'].flatMap((by) => rows.filter((row) => row.by === by).reverse());
  const shown = takeFitting(byPriority, bytes - RECEIPT_BYTES, ({ text }) => rowBytes(text), 'skip');
  const hidden = rows.length - shown.length;
  const lines = [...rows.filter((row) => shown.includes(row)).map(({ text }) => text), hidden > 0 && receipt(hidden)];
  const text = rows.length > 0 ? LEAD + joinLines(lines, `\n${INDENT}`) : '';
  return byteLength(text) <= bytes ? text : '';
}

/** `renderPins` as a part of a rendering. The user's pins outweigh every other row. */
export function pinsPart(pins: Pin[], now: number): Part {
  const whole = renderPins(pins, Infinity, now);
  return {
    size: whole ? byteLength(whole) + 1 + RECEIPT_BYTES : 0,
    weight: pins.some(({ by }) => by === 'user') ? 15 : 3,
    render: (bytes) => renderPins(pins, bytes, now),
  };
}

/** On one line, so that no pin can pass for two. A note has its ref, since an agent may correct it. */
function formatPin(pin: Pin, now: number): string {
  const since = age(pin.at, now);
  const about = pin.by === 'user' ? `user, ${since}` : `agent's note, ${since}, ${formatRef(pin)}`;
  return `${oneLine(sanitize(pin.text), Infinity)} (${about})`;
}

function receipt(hidden: number): string {
  return `${count(hidden, 'pin')} not shown: memoryctl pins`;
}

function rowBytes(text: string): number {
  return INDENT.length + byteLength(text) + 1;
}

/** Always set aside, since otherwise a note that does not fit could take the room of the user's last pin. */
const RECEIPT_BYTES = rowBytes(receipt(9999));
