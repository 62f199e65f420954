import { recordId } from '../core/ids.js';

/** Counts equal records that share the latest timestamp, so that each gets its own id. It is saved in a cursor. */
export interface Occurrences {
  at: number | null;
  counts: Record<string, number>;
}

/** A record's id from its time and content, for a host whose own ids change in a fork or a migration. */
export function idByTime(seen: Occurrences, at: number | null, ...content: string[]): string {
  if (at !== seen.at) Object.assign(seen, { at, counts: {} });
  const id = recordId(at, ...content);
  const before = seen.counts[id] ?? 0;
  seen.counts[id] = before + 1;
  return before === 0 ? id : recordId(id, before);
}
