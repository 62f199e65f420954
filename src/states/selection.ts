import { cueWeight } from './cues.js';

/**
 * Chooses which of the user's messages fit in `bytes`: all if they can, else the first, the newest, what reads like
 * a rule, and then the most recent. Cues only rank, since most real rules use none of the obvious words.
 */
export function selectMessages<M>(
  messages: M[],
  bytes: number,
  textOf: (message: M) => string,
  sizeOf: (message: M) => number,
): M[] {
  const sizes = messages.map(sizeOf);
  if (sizes.reduce((sum, size) => sum + size, 0) <= bytes) return messages;
  const ranked = messages.map((message, index) => {
    const size = sizes[index] ?? 0;
    const fromEnd = messages.length - 1 - index;
    const text = textOf(message);
    const recency = 3 / (1 + fromEnd / 2) + index / messages.length / 2;
    // A long message must earn its room, and a bare "continue" says nothing.
    const worth = cueWeight(text) + recency - (4 * size) / bytes - Number(text.length < 12);
    return { index, size, worth: fromEnd === 0 ? 101 : index === 0 ? 100 : worth };
  });
  const kept = new Set<number>();
  let room = bytes;
  for (const { index, size } of ranked.sort((a, b) => b.worth - a.worth)) {
    if (size > room) continue;
    kept.add(index);
    room -= size;
  }
  return messages.filter((_, index) => kept.has(index));
}
