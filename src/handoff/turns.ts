import type { MessageRecord } from '../core/records.js';
import type { Positioned } from '../store/history.js';

/** A request and the work that followed it. A stretch of history that starts mid-turn opens with no request. */
export interface Turn {
  request?: Positioned<MessageRecord>;
  work: Positioned[];
}

export function turnsOf(history: Positioned[]): Turn[] {
  const turns: Turn[] = [];
  for (const each of history) {
    const { record } = each;
    if (record.type === 'message' && record.role === 'user') turns.push({ request: { ...each, record }, work: [] });
    else if (record.type !== 'state') (turns.at(-1) ?? (turns[0] = { work: [] })).work.push(each);
  }
  return turns;
}
