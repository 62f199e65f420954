import { takeFitting } from '../core/fit.js';
import { formatStateLabel } from '../core/state.js';
import { byteLength, oneLine } from '../core/tokens.js';
import { findLostItems } from '../merge/lost.js';
import { textPart, type Part } from './budget.js';
import type { View } from './quotes.js';
import { label } from './rows.js';
import type { Work } from './work.js';

const HEADING = 'Earlier summaries held these, and the last one dropped them';
const LABELS: Record<string, string | undefined> = { user: 'Rule', tried: 'Tried', error: 'Fixed' };
const ITEM_BYTES = 320;

/** Lists the rules, failed approaches and fixes that only an earlier summary has. Old to-dos are left out. */
export function droppedPart({ states, turns }: Work, { quoter }: View): Part {
  const typed = turns.map(({ request }) => request?.record.text ?? '').join('\n');
  const rows = (states.length > 1 ? findLostItems(states) : [])
    .map(({ from, item }) => ({ from, item, text: item.text.replace(/^\s*[-*] |\*\*/gm, '') }))
    // Skips quotations of the user, which the brief takes from the transcript.
    .filter(({ text }) => !typed.includes(/"([^"]{12,})"/.exec(text)?.[1] ?? text))
    .map(({ from, item, text }) => ({
      order: states.findIndex(({ state }) => state.id === from.state.id),
      line: `${label(LABELS[item.kind] ?? 'Dropped')}${formatStateLabel(from)}  ${oneLine(quoter.quote(text).text, ITEM_BYTES)}`,
    }));
  // They are chosen by importance, but printed in order of time, since later lines win.
  const format = (shown: typeof rows): string => {
    const lines = shown.toSorted((a, b) => a.order - b.order).map(({ line }) => line);
    const hidden = rows.length - shown.length;
    return shown.length > 0 ? [HEADING + (hidden > 0 ? ` (and ${hidden} more)` : ''), ...lines].join('\n') : '';
  };
  return textPart(format(rows), 0.7, (bytes) => {
    const room = bytes - `${HEADING} (and ${rows.length} more)`.length;
    return format(takeFitting(rows, room, ({ line }) => byteLength(line) + 1, 'skip'));
  });
}
