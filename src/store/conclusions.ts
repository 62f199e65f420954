import type { Store } from './store.js';

export interface TurnPlace {
  key: number;
  tag: string;
  thread: number;
  position: number;
  /** If the record is the agent's last word in a turn, the position at which that turn starts. */
  concludesFrom: number | null;
}

/** A turn that is longer than this many entries is taken to start there. */
const REACH = 200;

/** One live place for each of these records that has any. */
export function listTurnPlaces(store: Store, keys: number[]): TurnPlace[] {
  const nearby = `FROM entries AS near CROSS JOIN records AS other ON other.key = near.record
    WHERE near.thread = own.thread AND near.live`;
  // A host may write a plan, a goal, a pull request or a summary after the agent's closing message.
  const next = `SELECT other.tag ${nearby} AND near.position > own.position
    AND other.tag NOT IN ('plan', 'goal', 'pull-request', 'state') ORDER BY near.position LIMIT 1`;
  const request = `SELECT near.position ${nearby} AND near.position BETWEEN own.position - ${REACH} AND own.position
    AND other.tag IN ('user', 'task') ORDER BY near.position DESC LIMIT 1`;
  return store.all(
    `SELECT self.key, self.tag, own.thread, own.position,
       iif(self.tag = 'assistant' AND coalesce((${next}), 'user') IN ('user', 'task', 'notice'),
         coalesce((${request}), own.position - ${REACH}), NULL) AS concludesFrom
     FROM json_each(?) AS wanted CROSS JOIN records AS self ON self.key = wanted.value
     CROSS JOIN entries AS own ON own.record = self.key
       AND own.thread = (SELECT min(thread) FROM entries WHERE record = self.key AND live)`,
    JSON.stringify(keys),
  );
}
