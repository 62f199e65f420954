import type { Key } from 'ink';

const NAMED: [keyof Key, string][] = [
  ['upArrow', 'up'],
  ['downArrow', 'down'],
  ['leftArrow', 'left'],
  ['rightArrow', 'right'],
  ['pageUp', 'pageup'],
  ['pageDown', 'pagedown'],
  ['home', 'home'],
  ['end', 'end'],
  ['return', 'enter'],
  ['escape', 'esc'],
  ['tab', 'tab'],
  ['backspace', 'backspace'],
  ['delete', 'backspace'], // what most terminals send for that key
];
const CHARACTERS: Record<string, string> = {
  ' ': 'space',
  '\r': 'enter',
  '\n': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\x7f': 'backspace',
};

/** The keys in one of ink's events, each a character or a name. Keys that arrive together come as one event. */
export function parseKeys(input: string, key: Key): string[] {
  const named = NAMED.find(([flag]) => key[flag]);
  if (named) return [named[1]];
  if (key.ctrl) return [`ctrl-${input}`];
  // Escape and a quick next key look like Alt with that key, which nothing here uses.
  return [...(key.meta ? ['esc'] : []), ...[...input].map(nameCharacter)];
}

/** The character that a key types, if it types one. */
export function typedCharacter(key: string): string | undefined {
  return key === 'space' ? ' ' : [...key].length === 1 ? key : undefined;
}

function nameCharacter(character: string): string {
  const code = character.charCodeAt(0);
  return CHARACTERS[character] ?? (code < 32 ? `ctrl-${String.fromCharCode(code + 96)}` : character);
}
