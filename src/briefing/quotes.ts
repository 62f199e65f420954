import { formatRef } from '../core/ids.js';
import type { MessageRecord, NoteRecord } from '../core/records.js';
import { byteLength, oneLine } from '../core/tokens.js';
import type { Positioned } from '../store/history.js';
import type { Thread } from '../store/threads.js';
import type { Part } from './budget.js';
import { clipWords, excerpt } from './excerpt.js';
import { NOTHING_KNOWN, type Known } from './known.js';
import { Quoter } from './quoter.js';
import { collapsePastes, ownSentences, shortenMessage } from './shorten.js';

/** The context that all parts of one rendering share. */
export interface View {
  quoter: Quoter;
  known: Known;
  now: number;
}

/** A view whose clock is the thread's last record, so that the same thread always renders the same. */
export function fixedView({ thread, quoter = new Quoter(thread.cwd) }: { thread: Thread; quoter?: Quoter }): View {
  return { quoter, known: NOTHING_KNOWN, now: thread.activeAt ?? 0 };
}

export interface QuoteStyle {
  /** The text before the opening quotation mark. */
  lead: string;
  /** Indents each further line, so that quoted text cannot be mistaken for a row. */
  indent: string;
  weight: number;
  isLatest?: boolean;
}

/** The first seven words, which are enough to identify a message that the reader has. */
const FIRST_WORDS = /^(?:[^\p{L}\d]*[\p{L}\d]+){1,7}/u;
const MIN_QUOTE_BYTES = 40;
/** With less room than this, a message is cut at its end instead of being reduced to chosen sentences. */
const RANKED_BYTES = 260;

/** Quotes an agent's message or a note: whole if it fits, else an excerpt with the record's ref. */
export function quotePart(source: MessageRecord | NoteRecord | string, view: View, style: QuoteStyle): Part {
  const quotable = view.quoter.quote(typeof source === 'string' ? source : source.text);
  const whole = formatQuote(quotable.text, style);
  const receipt = typeof source === 'string' ? '' : ` ${formatRef(source)}`;
  const isKnown = view.known.hasSentence;
  const render = (bytes: number): string => {
    const hasKnown = isKnown !== undefined && quotable.sentences().some(({ text }) => isKnown(text));
    if (!hasKnown && byteLength(whole) <= bytes) return whole;
    const room = bytes - byteLength(style.lead) - receipt.length - 2;
    const text = excerpt(quotable.sentences(), room, { isKnown, isLatest: style.isLatest });
    return text && formatQuote(text, style) + receipt;
  };
  return { size: quotable.text ? byteLength(whole) : 0, weight: style.weight, render };
}

/** Quotes a user's message: whole if it fits, else without pasted logs, else only its ends and its rules. */
export function userQuotePart({ record, position }: Positioned<MessageRecord>, view: View, style: QuoteStyle): Part {
  const { text } = view.quoter.quote(record.text);
  const isKnown = view.known.hasMessage(position);
  const whole = formatQuote(isKnown ? firstWords(text, ownSentences(text.slice(0, 2000))[0]) : text, style);
  const render = (bytes: number): string => {
    if (byteLength(whole) <= bytes) return whole;
    const typed = view.quoter.relative(collapsePastes(record).text).replace(/\n\s*\n/g, '\n');
    if (byteLength(formatQuote(typed, style)) <= bytes) return formatQuote(typed, style);
    const room = bytes - byteLength(style.lead) - 2;
    if (room < MIN_QUOTE_BYTES) return '';
    const prose = ownSentences(text);
    const gap = prose.join('').length < text.length / 2 ? ' [and pasted text]' : '';
    const words = prose.length > 0 ? prose.join(' ') : oneLine(typed, Infinity);
    const left = room - gap.length;
    const shown = left >= RANKED_BYTES ? shortenMessage(words, record, left) : clipWords(words, left);
    return formatQuote(shown + (prose.length > 0 ? gap : ''), style);
  };
  return { size: byteLength(whole), weight: style.weight, render };
}

export function formatQuote(text: string, { lead, indent }: Pick<QuoteStyle, 'lead' | 'indent'>): string {
  return `${lead}"${text.replaceAll('\n', `\n${indent}`)}"`;
}

/** The first words of a message. They start at `typed`, the first sentence that is not pasted, if that is given. */
export function firstWords(whole: string, typed?: string): string {
  const text = typed && !whole.startsWith(typed) ? `…${whole.slice(whole.indexOf(typed))}` : whole;
  const start = FIRST_WORDS.exec(text.slice(0, 100))?.[0] ?? text.slice(0, 20);
  return /[\p{L}\d]/u.test(text.slice(start.length, start.length + 100)) ? `${start.replace(/\s+/g, ' ')}…` : text;
}
