import { anyOf } from './cues.js';
import type { Item, Piece } from './summary.js';

const REFUSES = /^\W{0,3}(?:no|nope|nah|stop|wait)\b|\b(?:remove|revert|undo|drop|scrap|don'?t|do not|never)\b/i;
const REFERS_BACK = anyOf(
  '(?:remove|revert|undo|drop|scrap|delete|do|use|add|want|like|need|not) (?:this|that|it|these|those)(?= again| please| out| back| and| because| anymore| ?[^\\w ]|$)',
  "(?:no|nope|nah),? (?:this|that|it)(?:'s| is| was| does| won| will)\\w*",
);
/** Only this much of a message is read, since a later "it" probably refers to something in the message itself. */
const OPENING_CHARACTERS = 60;

/** Maps each quoted refusal, such as "no, remove this again", to the previous message, which it refers to. */
export function findAntecedents(items: Item[]): Map<Piece, Piece> {
  const messages = items
    .flatMap((item) => item.pieces)
    .filter(({ role, kind }) => role === 'messages' && kind !== 'code');
  const antecedents = new Map<Piece, Piece>();
  messages.forEach((piece, at) => {
    const previous = messages[at - 1];
    const opening = piece.text.slice(0, OPENING_CHARACTERS).replaceAll('’', "'");
    if (previous && previous !== piece.parent && REFUSES.test(opening) && REFERS_BACK.test(opening)) {
      antecedents.set(piece, previous);
    }
  });
  return antecedents;
}
