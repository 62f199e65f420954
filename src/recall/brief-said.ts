import type { MessageRecord } from '../core/records.js';
import { age } from '../core/time.js';
import { bytesOf, count } from '../core/tokens.js';
import { repliedTo } from '../evidence/replies.js';
import { folded, shortened } from '../evidence/shorten.js';
import { selectMessages } from '../states/selection.js';
import { historyOf } from '../store/history.js';
import type { Store } from '../store/store.js';

/** The part of a brief that quotes the user. */
export interface Said {
  lines: string[];
  /** What was left out, for the receipt. */
  omitted: string[];
  /** The words that are shown, so that the rest of the brief need not repeat them. */
  shown: string;
}

interface Quote {
  number: number;
  record: MessageRecord;
  text: string;
  context?: string;
  pastes: number;
}

const HEADING_BYTES = 70;
const NUDGE =
  /^(?:please )?(?:continue|go on|go|carry on|keep going|proceed|next|resume|thanks|thank you|thx)(?: please)?\W*$/i;

/** All that the user said, in order, with pastes and repeats folded; less only when `bytes` cannot hold it. */
export function saidIn(store: Store, thread: number, bytes: number, now: number): Said {
  const all = historyOf<MessageRecord>(store, thread, { tags: ['user'] }).map(({ record, position }, index): Quote => {
    const context = repliedTo(store, record, { thread, position });
    return { number: index + 1, record, context, ...folded(record) };
  });
  // Of a repeated message the last copy stays, since later lines win.
  const keyOf = (quote: Quote): string => `${quote.text}\0${quote.context}`;
  const lastCopies = new Map(all.map((quote) => [keyOf(quote), quote]));
  const isNudge = (quote: Quote): boolean => NUDGE.test(quote.text) && !quote.context && quote !== all.at(-1);
  const distinct = all.filter((quote) => lastCopies.get(keyOf(quote)) === quote && !isNudge(quote));

  const room = bytes - HEADING_BYTES;
  const lineOf = (quote: Quote): string => lineFor(quote, quote === all.at(-1), now);
  const sizeOf = (quote: Quote): number => bytesOf(lineOf(quote)) + 1;
  const fits = distinct.reduce((sum, quote) => sum + sizeOf(quote), 0) <= room;
  const longest = Math.max(Math.min(400, room / 3), room / Math.max(3, distinct.length));
  const candidates = fits
    ? distinct
    : distinct.map((quote) => Object.assign(quote, { text: shortened(quote.text, quote.record, longest) }));
  const shown = selectMessages(candidates, room, (quote) => quote.text, sizeOf);

  const heading = `The user said (word for word; ${shown.length} of ${count(all.length, 'message')})`;
  const pastes = shown.reduce((sum, quote) => sum + quote.pastes, 0);
  const omitted = [
    ...(distinct.length > shown.length ? [`${count(distinct.length - shown.length, 'message')} over the budget`] : []),
    ...(all.length > distinct.length
      ? [`${count(all.length - distinct.length, 'message')} repeated or like "continue"`]
      : []),
    ...(pastes > 0 ? [count(pastes, 'pasted log')] : []),
  ];
  return {
    lines: all.length > 0 ? [heading, ...shown.map(lineOf)] : [],
    omitted,
    shown: shown.map((quote) => quote.text).join('\n'),
  };
}

function lineFor({ number, record, text, context }: Quote, latest: boolean, now: number): string {
  const quoted = `"${text.replace(/\n\s*\n/g, '\n').replaceAll('\n', '\n         | ')}"`;
  const marks = `${context ? `  (${context})` : ''}${latest ? '   <- latest request' : ''}`;
  return `  ${`#${number}`.padEnd(3)} ${age(record.at, now).padStart(3)}  ${quoted}${marks}`;
}
