import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import type { LivePin, PinInfo } from '../core/pins.js';
import type { MemoryRecord } from '../core/records.js';
import { iso } from '../core/time.js';
import { oneLine } from '../core/tokens.js';
import { findPinEnd, isPin, type Pin } from '../store/pins.js';
import { recordById } from '../store/records.js';
import type { Store } from '../store/store.js';

/** What to show with a record if it is a pin. */
export function describePin(store: Store, record: MemoryRecord): PinInfo | undefined {
  if (!isPin(record)) return undefined;
  const { by, source } = record;
  const end = findPinEnd(store, record.id);
  if (!end) return { by, source, status: 'live' };
  const current = findCurrentPin(store, record.id);
  return {
    by,
    source,
    status: end.replacement === undefined ? 'removed' : 'replaced',
    endedAt: iso(end.at),
    current: current && { ref: formatRef(current), text: formatPinText(current), by: current.by },
  };
}

export function toLivePin(pin: Pin): LivePin {
  return { ref: formatRef(pin), text: formatPinText(pin), by: pin.by, at: iso(pin.at), source: pin.source };
}

/** A pin's text, masked and on one line, so that no pin can pass for two. */
export function formatPinText({ text }: Pick<Pin, 'text'>): string {
  return oneLine(sanitize(text), Infinity);
}

/** The pin itself if it is live, else the live pin at the end of its chain of replacements, if there is one. */
export function findCurrentPin(store: Store, id: string): Pin | undefined {
  // A set, since backups of two stores can join into a circle.
  const chain = new Set([id]);
  for (const each of chain) {
    const end = findPinEnd(store, each);
    if (!end) return recordById(store, each)?.record as Pin | undefined;
    if (end.replacement !== undefined) chain.add(end.replacement);
  }
  return undefined;
}
