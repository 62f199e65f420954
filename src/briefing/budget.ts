import { takeFitting } from '../core/fit.js';
import { joinLines } from '../core/labels.js';
import { byteLength } from '../core/tokens.js';

/** A piece of a rendering that can be made shorter. */
export interface Part {
  /** Its size in bytes when nothing is cut. An estimate may be too high, but never too low. */
  size: number;
  /** Its share of the room, relative to the other parts, when not all of them fit. */
  weight: number;
  /** At most `bytes` of text. Empty if nothing useful fits. */
  render(bytes: number): string;
}

/**
 * Renders the parts within `bytes`, counting a line break after each. A part that needs less than its share is whole,
 * and what it leaves goes to the others, so nothing is cut while there is room.
 */
export function renderParts(parts: Part[], bytes: number): string[] {
  const texts = parts.map(() => '');
  const bySize = [...parts.entries()].sort(([, a], [, b]) => a.size / a.weight - b.size / b.weight);
  let room = bytes;
  let weights = parts.reduce((sum, part) => sum + part.weight, 0);
  for (const [index, part] of bySize) {
    const share = Math.floor((room * part.weight) / weights) - 1;
    const text = part.size > 0 && share > 0 ? part.render(share) : '';
    texts[index] = text;
    room -= text ? byteLength(text) + 1 : 0;
    weights -= part.weight;
  }
  return texts;
}

/** Several parts as one, each on its own lines. */
export function joinParts(parts: Part[], weight: number): Part {
  return {
    size: parts.reduce((sum, part) => sum + (part.size > 0 ? part.size + 1 : 0), 0),
    weight,
    render: (bytes) => joinLines(renderParts(parts, bytes + 1)),
  };
}

/** A part that renders as `whole` if that fits, and otherwise calls `shorten`. */
export function textPart(whole: string, weight: number, shorten: (bytes: number) => string = () => ''): Part {
  const size = byteLength(whole);
  return { size, weight, render: (bytes) => (size <= bytes ? whole : shorten(bytes)) };
}

export function limitPart(part: Part, limit: number): Part {
  const max = Math.floor(limit);
  return { ...part, size: Math.min(part.size, max), render: (bytes) => part.render(Math.min(bytes, max)) };
}

/** Joins the items that fit in `bytes`, and ends with "and N more" for the rest. */
export function joinWithin(items: string[], separator: string, bytes: number): string {
  const whole = items.join(separator);
  if (byteLength(whole) <= bytes) return whole;
  const room = bytes - `and ${items.length} more`.length;
  const shown = takeFitting(items, room, (item) => byteLength(item) + separator.length);
  return shown.length > 0 ? [...shown, `and ${items.length - shown.length} more`].join(separator) : '';
}

/** As `joinWithin`, after `lead`. Empty if no item fits. */
export function formatList(lead: string, items: string[], separator: string, bytes: number): string {
  const text = joinWithin(items, separator, bytes - lead.length);
  return text && lead + text;
}
