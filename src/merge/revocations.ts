import { anyOf } from '../states/cues.js';
import type { Piece } from '../states/summary.js';
import { findAnchors, extractWords } from '../states/terms.js';
import { findRestatement, type Claim, type Statement } from './claims.js';

const ALLOWS = anyOf(
  '(?:now|later|since|then) (?:allow(?:s|ed)|permit(?:s|ted)|approve[sd]|lets|intentional(?:ly)?|fine|ok|okay|acceptable)',
  'user (?:has )?(?:allow(?:s|ed)|permit(?:s|ted)|gave (?:\\w+ )?(?:permission|go-ahead))',
  '(?:allowed|fine|ok|okay) now|(?:can|may) now|you (?:can|may) (?:\\S+ ){1,5}now',
  'no longer (?:appl|hold|forbid|object|off|frozen|ban|want|requir|need)\\w*|lifted|withdr[ae]wn?|relaxed|rescinded',
  'changed (?:their|his|her|my) mind|(?:dropped|reversed|changed) (?:the|that|this|their) (?:\\S+ )?(?:rule|ban|restriction)',
);
const DENIED =
  /(?:\bnot|\bnever|n't|\buntil|\bunless|\bif|\bwhether) (?:\w+ ){0,3}(?:lifted|relaxed|withdr|allow|permit|approv|gave|changed)|\bonly\b/;
const MENTIONS_RULE = anyOf('user|rule|restriction|constraint|ban|freeze');
const NOW = anyOf('now|again|still');
/** Captures "npm" in "the user now wants pnpm instead of npm". */
const GIVEN_UP = /\b(?:now|switched|changed)\b.{0,200}?\b(?:instead of|rather than) (.{1,120})/;
/** Generic words around an identifier in a rule, which a revocation may omit. */
const GENERIC_WORDS = new Set(
  extractWords(`module file folder directory dir package code function table anything under inside within run write
  alter`),
);

/** The statements that revoke or change a rule, such as "the user now allows mocks". */
export function listRevocations(statements: Statement[]): Statement[] {
  return statements.filter(
    ({ piece, lower }) =>
      (piece.role === 'messages' || piece.role === 'rules' || MENTIONS_RULE.test(lower)) &&
      (allows(lower) || GIVEN_UP.test(lower)),
  );
}

/** Finds the piece among `revocations` that revokes this rule. */
export function findRevocation(claim: Claim, revocations: Statement[]): Piece | undefined {
  if (!revocations.length) return undefined;
  const { exact, names } = findAnchors(claim.text);
  const subjects = [...exact, ...names].map((each) => each.toLowerCase().replace(/(?:\/|\(\))$/, ''));
  const words = claim.words.filter((word) => !GENERIC_WORDS.has(word));
  const named = new Set(subjects.flatMap(extractWords));
  const action = words.filter((word) => !named.has(word));
  return revocations.find(({ piece, lower }) => {
    if (!allows(lower)) {
      // "X instead of Y" ends a rule that asked for Y, and confirms one that forbade it.
      const givenUp = new Set(extractWords(GIVEN_UP.exec(lower)?.[1] ?? ''));
      const asked = named.size ? [...named] : words;
      return !claim.forbids && asked.length > 0 && asked.every((word) => givenUp.has(word));
    }
    if (!subjects.length)
      return words.length > 0 && findRestatement({ ...claim, words, forbids: false }, [{ piece, lower }]);
    // The action must match too: permission to edit a file does not revoke "never log passwords" in it.
    const said = new Set(extractWords(lower));
    return (
      [...named].every((word) => said.has(word)) && 2 * action.filter((word) => said.has(word)).length >= action.length
    );
  })?.piece;
}

/** The revocations that apply to a rule in the same summary: none if it says "now" or "still", or is one. */
export function revocationsInSameSummary(rule: Piece, revocations: Statement[]): Statement[] {
  return NOW.test(rule.text) || revocations.some(({ piece }) => piece === rule) ? [] : revocations;
}

function allows(lower: string): boolean {
  return ALLOWS.test(lower) && !DENIED.test(lower);
}
