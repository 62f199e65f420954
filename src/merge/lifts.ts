import { anyOf } from '../states/cues.js';
import type { Piece } from '../states/summary.js';
import { anchorsOf, wordsOf } from '../states/terms.js';
import { restatement, type Claim, type Statements } from './claims.js';

const ALLOWS = anyOf(
  '(?:now|later|since|then) (?:allow(?:s|ed)|permit(?:s|ted)|approve[sd]|lets|intentional(?:ly)?|fine|ok|okay|acceptable)',
  'user (?:has )?(?:allow(?:s|ed)|permit(?:s|ted)|gave (?:\\w+ )?(?:permission|go-ahead))',
  '(?:allowed|fine|ok|okay) now|(?:can|may) now|you (?:can|may) (?:\\S+ ){1,5}now',
  'no longer (?:appl|hold|forbid|object|off|frozen|ban|want|requir|need)\\w*|lifted|withdr[ae]wn?|relaxed|rescinded',
  'changed (?:their|his|her|my) mind|(?:dropped|reversed|changed) (?:the|that|this|their) (?:\\S+ )?(?:rule|ban|restriction)',
);
const DENIED =
  /(?:\bnot|\bnever|n't|\buntil|\bunless|\bif|\bwhether) (?:\w+ ){0,3}(?:lifted|relaxed|withdr|allow|permit|approv|gave|changed)|\bonly\b/;
const OF_A_RULE = anyOf('user|rule|restriction|constraint|ban|freeze');
const NOW = anyOf('now|again|still');
/** The thing given up in "the user now wants pnpm instead of npm". */
const GIVEN_UP = /\b(?:now|switched|changed)\b.{0,200}?\b(?:instead of|rather than) (.{1,120})/;
/** These say what sort of thing an identifier is, or how it is handled, and a later statement may well omit them. */
const SORTS = new Set(
  wordsOf('module file folder directory dir package code function table anything under inside within run write alter'),
);

/** The statements that take a rule back or change it, such as "the user now allows mocks". */
export function liftings(statements: Statements): Statements {
  return statements.filter(
    ({ piece, lower }) =>
      (piece.role === 'messages' || piece.role === 'rules' || OF_A_RULE.test(lower)) &&
      (allows(lower) || GIVEN_UP.test(lower)),
  );
}

/** Whether a statement only takes a rule away, and so is no rule itself. */
export function isPermission({ piece, lower }: Statements[number]): boolean {
  return !piece.open && allows(lower);
}

/** The piece among `liftings` that takes back this rule. */
export function liftedBy(claim: Claim, lifts: Statements): Piece | undefined {
  if (!lifts.length) return undefined;
  const { exact, names } = anchorsOf(claim.text);
  const subjects = [...exact, ...names].map((each) => each.toLowerCase().replace(/(?:\/|\(\))$/, ''));
  const words = claim.words.filter((word) => !SORTS.has(word));
  const named = new Set(subjects.flatMap(wordsOf));
  const deed = words.filter((word) => !named.has(word));
  return lifts.find(({ piece, lower }) => {
    if (!allows(lower)) {
      // "X instead of Y" ends a rule that asked for Y, and confirms one that forbade it.
      const givenUp = new Set(wordsOf(GIVEN_UP.exec(lower)?.[1] ?? ''));
      const asked = named.size ? [...named] : words;
      return !claim.forbids && asked.length > 0 && asked.every((word) => givenUp.has(word));
    }
    if (!subjects.length)
      return words.length > 0 && restatement({ ...claim, words, forbids: false }, [{ piece, lower }]);
    // Leave to edit a file does not lift "never log passwords" in it.
    const said = new Set(wordsOf(lower));
    return (
      [...named].every((word) => said.has(word)) && 2 * deed.filter((word) => said.has(word)).length >= deed.length
    );
  })?.piece;
}

/** The liftings that count against a rule in their own summary, which often tells of the rule and then of its end. */
export function liftsBeside(rule: Piece, lifts: Statements): Statements {
  return NOW.test(rule.text) || lifts.some(({ piece }) => piece === rule) ? [] : lifts;
}

function allows(lower: string): boolean {
  return ALLOWS.test(lower) && !DENIED.test(lower);
}
