import { threadName } from '../../core/ids.js';
import type { LogEntry } from '../../threads/types.js';
import { ageLabel, kindLabel, stateLabel } from '../labels.js';
import { List } from '../list.js';
import type { Screen } from '../screen.js';
import { keyOf, type Session, type ThreadName } from '../session.js';
import { flat, styled, type Line } from '../text.js';

/** A thread's live history, with the cursor on the record `ref`, or else on the last. */
export async function listHistory(
  session: Session,
  thread: ThreadName,
  ref: string | undefined,
  openEntry: (ref: string) => Promise<Screen>,
): Promise<Screen> {
  const list = new List(await session.memory.log({ thread: keyOf(thread) }));
  const start = list.items.findIndex((entry) => entry.ref === ref);
  list.moveTo(start < 0 ? Infinity : start);
  const open = async (entry: LogEntry | undefined): Promise<void> => {
    if (entry) await session.navigator.open(() => openEntry(entry.ref));
  };
  return {
    title: () => [styled('bold', 'History'), ` of ${threadName(thread)}`],
    body: ({ height }) => list.body(height, (entry) => [[styled('dim', `${ageLabel(entry.at)}  `), ...rowOf(entry)]]),
    bindings: () => [
      { keys: ['enter', 'right'], hint: 'open', help: 'see the record', run: () => open(list.current) },
      ...list.bindings(),
    ],
  };
}

function rowOf(entry: LogEntry): Line {
  switch (entry.type) {
    case 'message':
      return [kindLabel(entry.role), flat(entry.text)];
    case 'command':
      return [kindLabel(entry.failed ? 'failed' : 'ran'), flat(entry.command), styled('dim', `   ${entry.status}`)];
    case 'state':
      return [kindLabel('state'), styled('bold', `-- ${stateLabel(entry)}, ${entry.kind} --`)];
    case 'note':
      return [kindLabel(entry.kind), flat(entry.text)];
  }
}
