import { takeFitting } from '../core/fit.js';
import { sanitize } from '../core/frame.js';
import type { MessageRecord } from '../core/records.js';
import { byteLength } from '../core/tokens.js';
import type { Host } from '../hosts/host.js';
import { findHost } from '../hosts/index.js';
import { splitClaims, findRestatement, type Claim, type Statement } from '../merge/claims.js';
import { findRevocation, listRevocations, revocationsInSameSummary } from '../merge/revocations.js';
import { isMarkedOutdated, splitMark } from '../merge/wording.js';
import { FIRM_CUE } from '../states/cues.js';
import type { Piece } from '../states/summary.js';
import { findAnchors, extractWords } from '../states/terms.js';
import { readHistory, type Positioned } from '../store/history.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../store/threads.js';
import { traceDrop, type Dropped, type Summary } from './losses-summaries.js';
import { isForOneRequest, standingRules, typedSentences } from './rules.js';

type Message = Positioned<MessageRecord> & { statements(): Statement[] };

/** One rule, at the last place where it was given. */
interface Rule {
  claim: Claim;
  /** The sentence that gave it, which may give others too. */
  piece: Piece;
  position: number;
}

const REPORTED = /^.{0,40}?\buser (?:\w+ly )?(?:sa(?:id|ys)|wants|asked|set (?:\w+ )?rules?)(?: that)?:? /i;
const SAME_WORDS = 0.75;
const NON_LATIN = /(?!\p{Script=Latin})\p{L}/u;
/** Words that a rewording of a rule may omit. */
const GENERIC = new Set(extractWords('anything everything something under inside file folder directory code again'));

/** The user's standing rules that the agent no longer has, in a summary or in a message that its host kept. */
export function findDroppedRules(store: Store, thread: Thread, summaries: Summary[]): Dropped[] {
  const messages = readHistory<MessageRecord>(store, thread.key, { tags: ['user'] }).map(withStatements);
  const host = findHost(thread.host);
  // Words typed into a tool's prompt are not among the messages that a host keeps.
  const first = messages.filter(({ record }) => !record.context).slice(0, host?.keptUserCount?.first ?? 0);
  const keptFrom = new Map(summaries.map((each) => [each, findKeptPosition(each, messages, host)]));
  const lost = collectRules(messages, summaries).flatMap((rule) => {
    if (first.some(({ position }) => position === rule.position)) return [];
    const later = summaries.filter((summary) => (keptFrom.get(summary) ?? 0) > rule.position);
    const dropped = traceDrop(rule.claim.text, later, (summary) => holdsRule(summary, rule));
    return dropped && !isRevoked(rule, messages, later) ? [{ rule, dropped }] : [];
  });
  // A sentence that lost all its rules at once is quoted whole.
  return lost.flatMap(({ rule, dropped }) => {
    const together = lost.filter(
      (each) => each.rule.piece === rule.piece && each.dropped.droppedBy === dropped.droppedBy,
    );
    if (together.length < splitClaims(rule.piece).length) return [dropped];
    return together[0]?.rule === rule ? [{ ...dropped, text: splitMark(rule.piece.text).rest }] : [];
  });
}

/** Each rule is compared with many messages, so a message is split into sentences only once. */
function withStatements(message: Positioned<MessageRecord>): Message {
  let statements: Statement[] | undefined;
  return {
    ...message,
    statements() {
      statements ??= typedSentences(message.record.text).map(asStatement);
      return statements;
    },
  };
}

/** The position from which the user's messages stayed in the context beside a summary. */
function findKeptPosition({ placed, keptFrom }: Summary, messages: Message[], host: Host | undefined): number {
  const { keptUserBytes: keptBytes = 0, keptUserCount: count } = host ?? {};
  if (keptBytes === 0 || placed.state.emptied) return keptFrom;
  const earlier = messages.filter(({ position }) => position < keptFrom).reverse();
  // Which messages Copilot CLI drops for their size is not known, so only their number counts. It drops no lone one.
  const byCount = count && (earlier.length > count.first + count.last + 1 ? count.last : Infinity);
  const firstDropped =
    earlier[byCount ?? takeFitting(earlier, keptBytes, ({ record }) => byteLength(record.text)).length];
  return firstDropped ? firstDropped.position + 1 : Math.min(keptFrom, messages[0]?.position ?? Infinity);
}

/** Collects the rules in the user's messages, and those that only a summary's wording shows to be rules. */
function collectRules(messages: Message[], summaries: Summary[]): Rule[] {
  const rules = new Map<string, Rule>();
  const keyOf = (claim: Claim): string => claim.words.toSorted().join(' ');
  for (const { record, position } of messages) {
    for (const piece of standingRules(sanitize(record.text)).map(asPiece)) {
      for (const claim of splitClaims(piece)) rules.set(keyOf(claim), { claim, piece, position });
    }
  }
  // Summaries repeat their rules. For one that has no origin, this is the position up to which none was found.
  const searched = new Map<string, number>();
  for (const summary of summaries.slice(0, -1)) {
    for (const { piece } of summary.statements().filter((each) => reportsRule(each.piece))) {
      for (const claim of splitClaims(piece)) {
        if (rules.has(keyOf(claim)) || findRevocation(claim, revocationsInSameSummary(piece, summary.revocations())))
          continue;
        if ([...rules.values()].some((rule) => isSameRule(rule.claim, claim))) continue;
        const position = findOrigin(claim, summary, messages, searched.get(claim.text));
        searched.set(claim.text, summary.keptFrom);
        if (position !== undefined) rules.set(keyOf(claim), { claim, piece, position });
      }
    }
  }
  return [...rules.values()];
}

function isSameRule(a: Claim, b: Claim): boolean {
  if (a.names.length > 0 && b.names.length > 0 && a.names.join() !== b.names.join()) return false;
  const shared = a.words.filter((word) => b.words.includes(word)).length;
  return shared >= SAME_WORDS * Math.min(a.words.length, b.words.length);
}

function reportsRule({ kind, open, text }: Piece): boolean {
  if (kind !== 'user' || open || isMarkedOutdated(text)) return false;
  const direct = splitMark(text).rest.replace(REPORTED, '');
  return standingRules(direct.replace(/^["“](.*)["”]\.?$/, '$1')).length > 0;
}

/**
 * The position of the message that gave a rule which a summary reports. Undefined if the user gave it for one request
 * only, or never: it then came from an instruction file, which the host reloads. Without a transcript, the summary is
 * trusted.
 */
function findOrigin(claim: Claim, { keptFrom }: Summary, messages: Message[], from = -Infinity): number | undefined {
  const earlier = messages.filter(({ position }) => position < keptFrom);
  if (earlier.length === 0) return keptFrom - 0.5;
  const named = findAnchors(claim.text).exact.flatMap(extractWords);
  const isAbout = (sentence: Statement): boolean =>
    isRestated(claim, [sentence]) || (named.length > 0 && named.every((word) => sentence.lower.includes(word)));
  const gives = (sentence: Statement): boolean => isAbout(sentence) && !isForOneRequest(sentence.piece.text);
  return earlier.findLast((message) => message.position >= from && message.statements().some(gives))?.position;
}

/** Whether a summary still has a rule. A summary in another script is assumed to have translated it. */
function holdsRule(summary: Summary, { claim, piece }: Rule): boolean {
  const { text, emptied } = summary.placed.state;
  if (piece.role === 'messages' && !emptied && NON_LATIN.test(claim.text) && !NON_LATIN.test(text)) return true;
  // Checks for the rule's subject first, which is much faster than parsing and rules out most summaries.
  const mentions = (word: string): boolean => summary.lower.includes(word);
  const subjects = claim.names.length > 0 ? claim.names.map((name) => name.split(/[.-]/)[0] ?? name) : claim.words;
  return subjects.some(mentions) && isRestated(claim, summary.statements());
}

/** Summaries reword freely, so a rule's verb may be missing if its subject is there. */
function isRestated(claim: Claim, statements: Statement[]): boolean {
  const words = claim.words.filter((word) => !GENERIC.has(word));
  if (findRestatement({ ...claim, words }, statements)) return true;
  const subject = { ...claim, words: words.slice(1) };
  const rules = statements.filter(({ piece }) => piece.kind === 'user');
  return words.length === 2 && findRestatement(subject, rules) !== undefined;
}

function isRevoked({ claim, position }: Rule, messages: Message[], later: Summary[]): boolean {
  const statements = messages
    .filter((message) => message.position > position)
    .flatMap((message) => message.statements());
  const revocations = [...listRevocations(statements), ...later.flatMap((summary) => summary.revocations())];
  return findRevocation(claim, revocations) !== undefined;
}

function asPiece(text: string): Piece {
  return {
    text,
    kind: 'user',
    role: 'messages',
    cue: FIRM_CUE,
    open: false,
    parent: undefined,
    depth: 0,
    inline: false,
  };
}

function asStatement(text: string): Statement {
  return { piece: asPiece(text), lower: text.toLowerCase() };
}
