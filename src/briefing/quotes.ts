import { refOf } from '../core/ids.js';
import type { MessageRecord, NoteRecord } from '../core/records.js';
import { bytesOf, oneLine } from '../core/tokens.js';
import type { Positioned } from '../store/history.js';
import type { Thread } from '../store/threads.js';
import type { Part } from './budget.js';
import { clipWords, excerpt } from './excerpt.js';
import { NOTHING_KNOWN, type Known } from './known.js';
import { Quoter } from './quoter.js';
import { folded, ownSentences, shortened } from './shorten.js';

/** What every part of one rendering works with. */
export interface View {
  quoter: Quoter;
  known: Known;
  now: number;
}

/** Ages count back from the thread's last record, so that the same thread always gives the same text. */
export function fixedView({ thread, quoter = new Quoter(thread.cwd) }: { thread: Thread; quoter?: Quoter }): View {
  return { quoter, known: NOTHING_KNOWN, now: thread.activeAt ?? 0 };
}

export interface QuoteStyle {
  /** What stands before the opening quotation mark. */
  lead: string;
  /** Starts each further line, so that remembered text never stands at the margin and cannot pass for a row. */
  indent: string;
  weight: number;
  isLatest?: boolean;
}

/** Enough for the reader to find a message that it has, and too little to be a copy of it. */
const CUE = /^(?:[^\p{L}\d]*[\p{L}\d]+){1,7}/u;
const MIN_QUOTE_BYTES = 40;
/** With less room, the start of a message says more than a choice of its sentences. */
const RANKED_BYTES = 260;

/** The agent's words, or a note's: whole if they fit, else the sentences that say most, with the ref of the whole. */
export function quotePart(source: MessageRecord | NoteRecord | string, view: View, style: QuoteStyle): Part {
  const quotable = view.quoter.quote(typeof source === 'string' ? source : source.text);
  const whole = formatQuote(quotable.text, style);
  const receipt = typeof source === 'string' ? '' : ` ${refOf(source)}`;
  const isKnown = view.known.hasSentence;
  const render = (bytes: number): string => {
    const hasKnown = isKnown !== undefined && quotable.sentences().some(({ text }) => isKnown(text));
    if (!hasKnown && bytesOf(whole) <= bytes) return whole;
    const room = bytes - bytesOf(style.lead) - receipt.length - 2;
    const text = excerpt(quotable.sentences(), room, { isKnown, isLatest: style.isLatest });
    return text && formatQuote(text, style) + receipt;
  };
  return { size: quotable.text ? bytesOf(whole) : 0, weight: style.weight, render };
}

/** The user's words: whole if they fit, else without pasted logs, else their ends and what reads like a rule. */
export function userQuotePart({ record, position }: Positioned<MessageRecord>, view: View, style: QuoteStyle): Part {
  const { text } = view.quoter.quote(record.text);
  const whole = formatQuote(
    view.known.hasMessage(position) ? cue(text, ownSentences(text.slice(0, 2000))[0]) : text,
    style,
  );
  const render = (bytes: number): string => {
    if (bytesOf(whole) <= bytes) return whole;
    const typed = view.quoter.relative(folded(record).text).replace(/\n\s*\n/g, '\n');
    if (bytesOf(formatQuote(typed, style)) <= bytes) return formatQuote(typed, style);
    const room = bytes - bytesOf(style.lead) - 2;
    if (room < MIN_QUOTE_BYTES) return '';
    const prose = ownSentences(text);
    const gap = prose.join('').length < text.length / 2 ? ' [and pasted text]' : '';
    const words = prose.length > 0 ? prose.join(' ') : oneLine(typed, Infinity);
    const left = room - gap.length;
    const shown = left >= RANKED_BYTES ? shortened(words, record, left) : clipWords(words, left);
    return formatQuote(shown + (prose.length > 0 ? gap : ''), style);
  };
  return { size: bytesOf(whole), weight: style.weight, render };
}

export function formatQuote(text: string, { lead, indent }: Pick<QuoteStyle, 'lead' | 'indent'>): string {
  return `${lead}"${text.replaceAll('\n', `\n${indent}`)}"`;
}

/** `typed` is the first sentence that a person wrote, which says more than the start of something pasted. */
export function cue(whole: string, typed?: string): string {
  const text = typed && !whole.startsWith(typed) ? `…${whole.slice(whole.indexOf(typed))}` : whole;
  const start = CUE.exec(text.slice(0, 100))?.[0] ?? text.slice(0, 20);
  return /[\p{L}\d]/u.test(text.slice(start.length, start.length + 100)) ? `${start.replace(/\s+/g, ' ')}…` : text;
}
