/** How English says that something was changed, or is to be. */

/** "The removed flag" names a thing, and changes nothing. */
const CHANGED =
  /(?<!\b(?:the|an?) )\b(?:reverted|undid|rolled back|no longer|replaced|renamed?|removed|dropped|(?:switch|chang|mov|rais|lower|bump|increas|reduc)ed(?=.{0,60} to\b)|(?:is|are) now|now (?:is|are|uses?))\b/i;
const ORDERED =
  /\b(?:revert|undo|roll back|replace|rename|remove|drop|(?:switch|change|move|raise|lower|bump|increase|reduce|set)(?=.{0,60} to\b)|(?:is|are) now)\b/i;
/** A question or a proposal changes nothing. */
const HEDGE = /\b(?:can|could|would|should|might|may|maybe|if|whether|not|never|need to)\b|n['’]t\b|\?/i;
/** A question in form only. */
const POLITE_ORDER = /^\W*(?:\w+, )?(?:can|could|would) you\b([^?]*)\??$/i;
const CORRECTION = /^(?:\w+,? )?(?:actually|revert|undo|scratch that)\b|^no[,.!] .*\b(?:use|make)\b/i;
/** What was changed is named within so many characters before and after the word that says so. */
const [BEFORE, AFTER] = [32, 40];

/** If a sentence says that something was changed, the words around the one that says so. */
export function findChange(sentence: string): string | undefined {
  return findAround(CHANGED, sentence);
}

/** The same for a request that orders a change. */
export function findOrderedChange(request: string): string | undefined {
  return findAround(ORDERED, request.trim().replace(POLITE_ORDER, '$1'));
}

/** False if `findChange` would find nothing in any sentence of the text. */
export function mayTellOfChange(text: string): boolean {
  return CHANGED.test(text);
}

export function mentionsChange(sentence: string): boolean {
  return CHANGED.test(sentence) || ORDERED.test(sentence);
}

/** Whether a request takes back the turn before it, which it need not name. */
export function isCorrection(request: string): boolean {
  return CORRECTION.test(request.trim()) && !request.includes('?');
}

function findAround(verb: RegExp, text: string): string | undefined {
  const found = verb.exec(text);
  if (!found || HEDGE.test(text)) return undefined;
  return text.slice(Math.max(0, found.index - BEFORE), found.index + found[0].length + AFTER);
}
