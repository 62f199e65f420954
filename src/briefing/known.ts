import { takeFitting } from '../core/fit.js';
import type { MessageRecord, NoteRecord } from '../core/records.js';
import { shortHash } from '../core/state.js';
import { byteLength } from '../core/tokens.js';
import type { Host } from '../hosts/host.js';
import { append } from '../merge/term-index.js';
import type { Positioned } from '../store/history.js';
import { isAgentMessage } from './turns.js';
import type { Work } from './work.js';

/** What the reader of a rendering has already, and need not be given again. */
export interface Known {
  /** Whether it has this name, path or hash, letter for letter. */
  hasName(name: string): boolean;
  /** Whether it has this sentence, perhaps in other words. */
  hasSentence?: (text: string) => boolean;
  /** Whether it has the message at this position, word for word. */
  hasMessage(position: number): boolean;
}

export const NOTHING_KNOWN: Known = { hasName: () => false, hasMessage: () => false };

/** A sentence is known if one line of the reader's text has this share of its words. */
const SHARED_WORDS = 0.8;
const MIN_WORDS = 3;

/**
 * What an agent knows just after its latest compaction: the summary, the messages that its host kept beside it, and what
 * it has been `given` since. Without `host`, none of the user's messages counts as kept.
 */
export function findKnownAfterCompaction(work: Work, { given = '', host }: { given?: string; host?: Host }): Known {
  const { state } = work.states.at(-1) ?? {};
  if (!state || state.emptied) return indexKnownText(given);
  const first = work.history.findIndex(({ record }) => record.id === state.keptFrom);
  const kept =
    first < 0 ? [] : work.history.slice(first).flatMap(({ record }) => (record.type === 'message' ? record.text : []));
  const inUserRole = work.history.filter(isInUserRole).reverse().slice(0, host?.keptUserCount?.last);
  const keptInputs = takeFitting(inUserRole, host?.keptUserBytes ?? 0, ({ record }) => byteLength(record.text));
  const hashes = new Set(state.keptAnswers);
  const answers = hashes.size > 0 ? work.history.filter(isAgentMessage) : [];
  const keptAnswers = answers.filter(({ record }) => hashes.has(shortHash(record.text)));
  const messages = new Set([...keptInputs, ...keptAnswers].map(({ position }) => position));
  const quoted = [...keptInputs.filter(({ record }) => record.type === 'note'), ...keptAnswers];
  const notes = quoted.map(({ record }) => work.quoter.quote(record.text).text);
  const known = indexKnownText([state.text, ...kept, ...notes, given].filter(Boolean).join('\n'));
  return { ...known, hasMessage: (position) => messages.has(position) };
}

/** Whether the host sends the record as a user message. Words typed into a tool's prompt are a tool result instead. */
function isInUserRole(entry: Positioned): entry is Positioned<MessageRecord | NoteRecord> {
  const { record } = entry;
  if (record.type === 'message') return record.role === 'user' && !record.context;
  return record.type === 'note' && (record.inUserRole === true || record.kind === 'task' || record.kind === 'notice');
}

/** Indexes a text that the reader has, for looking up names and sentences. */
export function indexKnownText(text: string): Known {
  const linesByWord = new Map<string, number[]>();
  for (const [line, content] of text.split('\n').entries()) {
    for (const word of listWords(content)) append(linesByWord, word, line);
  }
  const hasSentence = (sentence: string): boolean => {
    const words = listWords(sentence);
    if (words.length < MIN_WORDS) return false;
    const shared = new Map<number, number>();
    for (const line of words.flatMap((word) => linesByWord.get(word) ?? []))
      shared.set(line, (shared.get(line) ?? 0) + 1);
    return [...shared.values()].some((count) => count >= SHARED_WORDS * words.length);
  };
  return {
    hasName: (name) => text.includes(name),
    hasSentence: text ? hasSentence : undefined,
    hasMessage: () => false,
  };
}

/** Numbers and negations count, since a sentence that differs in one says something else. */
function listWords(text: string): string[] {
  return [...new Set(text.toLowerCase().match(/[\p{L}_]{4,}|\d+|\bnot?\b/gu))];
}
