/** Each pattern must begin with four literal characters, which `OFFSETS` is built from. */
const WORDS = [
  'error(?!s?"?[=:] ?(?:0|null|false))',
  'fail(?!\\w{0,4}"?[=:] ?0)',
  ...'fatal|panic|exception|traceback|warn|denied|refused|cannot|not ok|not found|no such|timed out|killed|abort|critical|err!'.split(
    '|',
  ),
  ...Array.from({ length: 10 }, (_, tens) => `" 5${tens}\\d `),
];
const AT_POSITION = new RegExp(WORDS.join('|'), 'iy');

/** Packs three characters into one number. Taking five bits of each ignores letter case. */
const tripleAt = (text: string, at: number): number =>
  ((text.charCodeAt(at) & 31) << 10) | ((text.charCodeAt(at + 1) & 31) << 5) | (text.charCodeAt(at + 2) & 31);

/** Indexed by packed triple: bit N is set if some word has that triple at offset N. */
const OFFSETS = new Uint8Array(1 << 15);
for (const word of WORDS) for (const offset of [0, 1]) (OFFSETS[tripleAt(word, offset)] as number) |= 1 << offset;

let scratch = Buffer.alloc(0);

/**
 * Returns a function that finds the first error word at or after an offset, or -1. It is valid only until the next
 * call, since a buffer is shared. Running the pattern everywhere would take half the time spent on a huge output, so it
 * runs only where a table lookup at every second byte says that a word may start.
 */
export function createErrorFinder(latin1: string): (from: number) => number {
  if (scratch.length < latin1.length) scratch = Buffer.allocUnsafeSlow(2 * latin1.length);
  const end = scratch.write(latin1, 'latin1') - 2;
  return (from) => {
    for (let at = findCandidate(scratch, from, end); at < end; at = findCandidate(scratch, at + 2, end)) {
      const offsets = OFFSETS[tripleAt(latin1, at)] as number;
      if (offsets & 2 && at > from && beginsAt(latin1, at - 1)) return at - 1;
      if (offsets & 1 && beginsAt(latin1, at)) return at;
    }
    return -1;
  };
}

function findCandidate(bytes: Uint8Array, from: number, end: number): number {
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
