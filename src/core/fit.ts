/**
 * The items whose sizes add up to at most `limit`, in their order. The first item that does not fit ends the list
 * (`'stop'`), or is left out so that smaller ones after it can still be taken (`'skip'`).
 */
export function takeFitting<T>(
  items: Iterable<T>,
  limit: number,
  size: (item: T) => number,
  whenTooLarge: 'stop' | 'skip' = 'stop',
): T[] {
  const taken: T[] = [];
  let room = limit;
  for (const item of items) {
    const needed = size(item);
    if (needed <= room) {
      taken.push(item);
      room -= needed;
    } else if (whenTooLarge === 'stop') break;
  }
  return taken;
}
