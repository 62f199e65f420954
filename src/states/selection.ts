import { listStopWords } from '../core/words.js';
import { cueWeight } from './cues.js';

interface Candidate {
  index: number;
  size: number;
  /** Its words that few other messages have. */
  rare: string[];
  cue: number;
  score: number;
}

const READ_CHARACTERS = 2000;
const MAX_FOLLOW_UPS = 3;
/** Later messages are looked up for only this many rules, since more would fit in no budget. */
const MAX_RULES = 200;
const STOP_WORDS = listStopWords(`about after again always before don here just like make must need never only please
  should still them want`);

/**
 * Chooses the user's messages that fit in `bytes`. The first and the newest come first, unless `keepEnds` is false. The
 * others are ranked by whether they read like a rule, say something new or are recent; rule words are not required,
 * since most real rules have none. A rule is kept only with the later messages on its subject, which may change or
 * revoke it.
 */
export function selectMessages<M>(
  messages: M[],
  bytes: number,
  textOf: (message: M) => string,
  sizeOf: (message: M) => number,
  keepEnds = true,
): M[] {
  const sizes = messages.map(sizeOf);
  if (sizes.reduce((sum, size) => sum + size, 0) <= bytes) return messages;
  const candidates = scoreMessages(messages.map(textOf), sizes, bytes);
  const priority = ({ index, score }: Candidate): number =>
    keepEnds && index === messages.length - 1 ? 101 : keepEnds && index === 0 ? 100 : score;
  const kept = new Set<Candidate>();
  let room = bytes;
  for (const candidate of candidates.toSorted((a, b) => priority(b) - priority(a))) {
    if (candidate.size > room && !kept.has(candidate)) continue;
    const groups = [
      [candidate, ...findFollowUps(candidate, candidates)],
      ...(keepEnds && candidate.index === 0 ? [[candidate]] : []),
    ];
    const cost = (group: Candidate[]): number => group.reduce((sum, each) => sum + (kept.has(each) ? 0 : each.size), 0);
    const group = groups.find((each) => cost(each) <= room) ?? [];
    room -= cost(group);
    for (const each of group) kept.add(each);
  }
  return messages.filter((_, index) => kept.has(candidates[index] as Candidate));
}

/** The messages that are rules, each with the closest later message on its subject, which may change or revoke it. */
export function selectRules<M>(messages: M[], textOf: (message: M) => string, isRule: (message: M) => boolean): M[] {
  const rules = new Set(messages.filter(isRule));
  if (rules.size === 0) return [];
  const candidates = scoreMessages(messages.map(textOf), [], 1);
  const followed = candidates.filter(({ index }) => rules.has(messages[index] as M)).slice(-MAX_RULES);
  const later = new Set(
    followed.flatMap((rule) => findFollowUps(rule, candidates).slice(0, 1)).map(({ index }) => index),
  );
  return messages.filter((message, index) => rules.has(message) || later.has(index));
}

function scoreMessages(texts: string[], sizes: number[], bytes: number): Candidate[] {
  const words = texts.map(extractSubjectWords);
  const counts = new Map<string, number>();
  for (const word of words.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);
  const few = Math.max(4, texts.length / 40);
  return texts.map((text, index) => {
    const own = words[index] ?? [];
    const rare = own.filter((word) => (counts.get(word) ?? 0) <= few);
    const [size, cue, fromEnd] = [sizes[index] ?? 0, cueWeight(text), texts.length - 1 - index];
    const recency = 3 / (1 + fromEnd / 2) + index / texts.length / 2;
    // Long messages score lower, and so do those whose words many other messages share.
    const score = cue + recency + (2 * rare.length) / (own.length + 1) - (4 * size) / bytes;
    return { index, size, rare, cue, score };
  });
}

function findFollowUps(rule: Candidate, all: Candidate[]): Candidate[] {
  if (rule.cue === 0) return [];
  const subject = new Set(rule.rare);
  const later = all
    .slice(rule.index + 1)
    .map((each) => ({ each, shared: each.rare.filter((word) => subject.has(word)).length }));
  const related = later
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared || b.each.index - a.each.index);
  return related.slice(0, MAX_FOLLOW_UPS).map(({ each }) => each);
}

/** Only plurals are stemmed, not all that `stem` cuts, since one shared word is enough to link two messages. */
function extractSubjectWords(text: string): string[] {
  const words =
    text
      .slice(0, READ_CHARACTERS)
      .toLowerCase()
      .match(/[\u3040-\u9fff\uac00-\ud7af]{2}|[a-z\u00e0-\u04ff]{4,}/g) ?? [];
  return [...new Set(words.filter((word) => !STOP_WORDS.has(word)).map((word) => word.replace(/s$/, '')))];
}
