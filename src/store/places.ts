import type { Store } from './store.js';

export interface RankedPlace {
  key: number;
  tag: string;
  /** 1 if the record is the agent's last word before the next request. */
  endsTurn: number;
}

/** One place for each of these records, a live one if it has any. */
export function listRankedPlaces(store: Store, keys: number[]): RankedPlace[] {
  // A host may write a plan, a goal, a pull request or a summary after the agent's closing message.
  const next = `SELECT other.tag FROM entries AS near CROSS JOIN records AS other ON other.key = near.record
    WHERE near.thread = own.thread AND near.position > own.position AND near.live = own.live
    AND other.tag NOT IN ('plan', 'goal', 'pull-request', 'state') ORDER BY near.position LIMIT 1`;
  return store.all(
    `SELECT self.key, self.tag,
       iif(self.tag = 'assistant', coalesce((${next}), 'user') IN ('user', 'task', 'notice'), 0) AS endsTurn
     FROM json_each(?) AS wanted CROSS JOIN records AS self ON self.key = wanted.value
     CROSS JOIN entries AS own ON own.record = self.key
       AND own.thread = (SELECT thread FROM entries WHERE record = self.key ORDER BY live DESC LIMIT 1)`,
    JSON.stringify(keys),
  );
}
