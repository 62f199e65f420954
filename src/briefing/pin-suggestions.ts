/** Finds what the user has said in several threads. It compares clauses, since a rule often rides on a request. */
import { takeFitting } from '../core/fit.js';
import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import type { Suggestion } from '../core/pins.js';
import type { MessageRecord } from '../core/records.js';
import { iso } from '../core/time.js';
import { oneLine } from '../core/tokens.js';
import { append, countShared, TermIndex } from '../merge/term-index.js';
import { QUESTION } from '../states/cues.js';
import { extractWords, pairWords } from '../states/terms.js';
import { readHistory } from '../store/history.js';
import { listEveryPin } from '../store/pins.js';
import type { Store } from '../store/store.js';
import { listStoredThreads, type Thread } from '../store/threads.js';
import { standingRules } from './rules.js';
import { ownSentences } from './shorten.js';

interface Clause {
  text: string;
  words: Set<string>;
  sentence: string;
  message: MessageRecord;
  thread: Thread;
  /** It is worded as a lasting rule. */
  isRule: boolean;
  /** It follows something else that the message asks for, as in "fix the parser, and make small commits". */
  isAdded: boolean;
}

const CLAUSE_END = /[,;](?:\s+|$)(?:and\s+)?|\s+and\s+|\s+[-–—]\s+|[，；、]/;
const MIN_WORDS = 2;
/** Two clauses say the same if this share of all their words is in both, with two of them in a row. */
const MIN_OVERLAP = 0.5;
/** For a clause that is worded as a rule, one that came twice in the same words, and any other. */
const MIN_THREADS = { rule: 2, verbatim: 3, alike: 4 };
/** More than this is usually pasted, such as another agent's review. */
const TYPED_CHARACTERS = 1200;
const SENTENCE_BYTES = 300;

/** Most likely rules first. Leaves out what is or was pinned. */
export function suggestPins(store: Store, workspace: string): Suggestion[] {
  const pins = listEveryPin(store, [workspace]).map(({ text, source }) => ({ source, words: listWords(text) }));
  // A pin that was taken from the clause's message may be in other words.
  const isPinned = (clause: Clause): boolean =>
    pins.some(
      ({ source, words }) =>
        countShared(clause.words, words) >= (source === formatRef(clause.message) ? 1 : clause.words.size),
    );
  return groupClauses(listClauses(store, workspace))
    .map(pickOnePerThread)
    .filter(isRepeated)
    .sort((a, b) => score(b) - score(a))
    .filter((group, index, all) => !all.slice(0, index).some((better) => hasSameMessages(group, better)))
    .filter((group) => !group.some(isPinned))
    .map(describeGroup);
}

/** The clauses that people typed in the project, newest first. A message that forks or clones share counts once. */
function listClauses(store: Store, workspace: string): Clause[] {
  const threads = listStoredThreads(store, workspace).filter(({ parent, automated }) => parent === null && !automated);
  const seen = new Set<string>();
  const clauses: Clause[] = [];
  for (const thread of threads.sort((a, b) => a.key - b.key)) {
    for (const { record } of readHistory<MessageRecord>(store, thread.key, { tags: ['user'] })) {
      if (!seen.has(record.id)) clauses.push(...splitMessage(record, thread));
      seen.add(record.id);
    }
  }
  return clauses.sort((a, b) => (b.message.at ?? 0) - (a.message.at ?? 0));
}

function splitMessage(message: MessageRecord, thread: Thread): Clause[] {
  // An answer to a host's question is mostly an option that the agent wrote.
  if (message.context?.kind === 'answered') return [];
  const parts = listTypedSentences(sanitize(message.text)).flatMap((sentence) =>
    sentence.split(CLAUSE_END).map((text) => ({ sentence, text, words: listWords(text) })),
  );
  return parts
    .filter(({ words }) => words.size >= MIN_WORDS)
    .map((part, index) => {
      const isRule = standingRules(part.text).length > 0;
      return { ...part, message, thread, isRule, isAdded: index > 0 };
    });
}

/** The sentences before anything that was pasted, and the rules after it. Tools' output recurs more than any rule. */
function listTypedSentences(text: string): string[] {
  const lines = text.split('\n').filter((line) => line.trim());
  const opening = takeFitting(lines, TYPED_CHARACTERS, (line) => line.length);
  const paste = opening.findIndex((line) => ownSentences(line).length === 0);
  const typed = paste < 0 ? opening : opening.slice(0, paste);
  const last = typed.length < lines.length ? (lines.at(-1) ?? '') : '';
  return [...typed.flatMap(ownSentences), ...standingRules(last)];
}

/** A path, an address or a name with hyphens is one word, or all links to one site would be alike. */
function listWords(text: string): Set<string> {
  return new Set(
    extractWords(text.replace(/\S+/g, (word) => (/\w[/\\-]\w/.test(word) ? word.replace(/\W/g, '_') : word))),
  );
}

/** Each group starts with the wording that has the most threads near it, and no clause is in two groups. */
function groupClauses(clauses: Clause[]): Clause[][] {
  const byWords = new Map<string, Clause[]>();
  for (const clause of clauses) append(byWords, joinWords(clause), clause);
  const wordings = [...byWords.values()].map((same) => ({ same, words: (same[0] as Clause).words }));
  const index = new TermIndex<(typeof wordings)[number]>();
  for (const wording of wordings) index.add(wording, wording.words);
  const groups = wordings.map((wording) => {
    const near = index.closest(wording.words).filter(({ words }) => isAlike(words, wording.words));
    const members = [...new Set([wording, ...near])].flatMap(({ same }) => same);
    return { members, threads: new Set(members.map(({ thread }) => thread)).size, equal: wording.same.length };
  });
  const taken = new Set<Clause>();
  return groups
    .sort((a, b) => b.threads - a.threads || b.equal - a.equal)
    .flatMap(({ members }) => {
      if (taken.has(members[0] as Clause)) return [];
      const free = members.filter((clause) => !taken.has(clause));
      for (const clause of free) taken.add(clause);
      return [free];
    });
}

function isAlike(a: Set<string>, b: Set<string>): boolean {
  const shared = countShared(a, b);
  if (shared / (a.size + b.size - shared) < MIN_OVERLAP) return false;
  const pairs = pairWords([...a]);
  return pairWords([...b]).some((pair) => pairs.includes(pair));
}

function pickOnePerThread(group: Clause[]): Clause[] {
  const first = new Map<Thread, Clause>();
  for (const clause of group.toSorted((a, b) => Number(isQuestion(a)) - Number(isQuestion(b))))
    if (!first.has(clause.thread)) first.set(clause.thread, clause);
  return [...first.values()];
}

function isRepeated(group: Clause[]): boolean {
  // "Can you …?" may be an instruction, but what is only ever asked is not.
  if (group.filter((clause) => !isQuestion(clause)).length < MIN_THREADS.rule) return false;
  if (group.every(({ isRule }) => isRule)) return true;
  const isVerbatim = new Set(group.map(joinWords)).size < group.length;
  return group.length >= (isVerbatim ? MIN_THREADS.verbatim : MIN_THREADS.alike);
}

function joinWords({ words }: Clause): string {
  return [...words].sort().join(' ');
}

function isQuestion({ sentence }: Clause): boolean {
  return QUESTION.test(sentence);
}

/** A message that was sent to several threads gives one suggestion, and one more for each of its rules. */
function hasSameMessages(group: Clause[], other: Clause[]): boolean {
  const messages = new Set(other.map(({ message }) => message));
  return !group[0]?.isRule && group.length === other.length && group.every(({ message }) => messages.has(message));
}

function score(group: Clause[]): number {
  return group.reduce((sum, { isRule, isAdded }) => sum + 1 + 2 * Number(isRule) + 2 * Number(isAdded), 0);
}

function describeGroup(group: Clause[]): Suggestion {
  const sources = group.map(({ message, thread, sentence }) => ({
    ref: formatRef(message),
    host: thread.host,
    thread: thread.id,
    at: iso(message.at),
    text: oneLine(sentence, SENTENCE_BYTES),
  }));
  return {
    text: oneLine(group[0]?.text.replace(/^\s*[-*] |[.:]$/g, '') ?? '', Infinity),
    threads: group.length,
    sources,
  };
}
