/** Each begins with four characters that stand for themselves. */
const WORDS = [
  'error(?!s?"?[=:] ?(?:0|null|false))',
  'fail(?!\\w{0,4}"?[=:] ?0)',
  ...'fatal|panic|exception|traceback|warn|denied|refused|cannot|not ok|not found|no such|timed out|killed|abort|critical|err!'.split(
    '|',
  ),
  ...Array.from({ length: 10 }, (_, tens) => `" 5${tens}\\d `),
];
const AT_POSITION = new RegExp(WORDS.join('|'), 'iy');

/** Three characters as one number, by five bits of each, which makes upper and lower case the same. */
const tripleAt = (text: string, at: number): number =>
  ((text.charCodeAt(at) & 31) << 10) | ((text.charCodeAt(at + 1) & 31) << 5) | (text.charCodeAt(at + 2) & 31);

/** By triple: bit N is set if a word has it at offset N. */
const OFFSETS = new Uint8Array(1 << 15);
for (const word of WORDS) for (const offset of [0, 1]) (OFFSETS[tripleAt(word, offset)] as number) |= 1 << offset;

let scratch = Buffer.alloc(0);

/**
 * Gives a function that says where the first word of trouble begins, from a place on, or -1. It holds until the next
 * call. The pattern alone would take half of all the time that a huge output costs, so it is tried only where the
 * triple at every second byte allows it.
 */
export function troubleIn(latin1: string): (from: number) => number {
  if (scratch.length < latin1.length) scratch = Buffer.allocUnsafeSlow(2 * latin1.length);
  const end = scratch.write(latin1, 'latin1') - 2;
  return (from) => {
    for (let at = nextLikely(scratch, from, end); at < end; at = nextLikely(scratch, at + 2, end)) {
      const offsets = OFFSETS[tripleAt(latin1, at)] as number;
      if (offsets & 2 && at > from && beginsAt(latin1, at - 1)) return at - 1;
      if (offsets & 1 && beginsAt(latin1, at)) return at;
    }
    return -1;
  };
}

function nextLikely(bytes: Uint8Array, from: number, end: number): number {
  const table = OFFSETS;
  for (let at = from; at < end; at += 2) {
    const triple =
      (((bytes[at] as number) & 31) << 10) | (((bytes[at + 1] as number) & 31) << 5) | ((bytes[at + 2] as number) & 31);
    if (table[triple] !== 0) return at;
  }
  return end;
}

function beginsAt(text: string, at: number): boolean {
  AT_POSITION.lastIndex = at;
  return AT_POSITION.test(text);
}
