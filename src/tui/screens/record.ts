import type { Shown } from '../../app/show.js';
import { threadName } from '../../core/ids.js';
import { commandLabel, describeUnreadable, stateLabel } from '../../core/labels.js';
import { describePinEnd, pinLabel } from '../../core/pins.js';
import { count, grouped, size } from '../../core/tokens.js';
import { parseText } from '../../states/summary.js';
import type { LogEntry } from '../../threads/types.js';
import { ageLabel, freshnessLine, kindLabel } from '../labels.js';
import { List } from '../list.js';
import { Pager } from '../pager.js';
import type { Binding, Screen } from '../screen.js';
import { threadSelector, type Session, type ThreadName } from '../session.js';
import { BLANK, flat, paragraphs, styled, type Line, type Paragraph } from '../text.js';
import { openOriginal } from './original.js';
import { pinBinding } from './pin-editor.js';

/** One record: a state's items, a message, a note, or a command with its short output. */
export async function openRecord(session: Session, ref: string, thread: ThreadName): Promise<Screen> {
  const { memory, navigator, wording } = session;
  const shown = await memory.show(ref, { thread: threadSelector(thread) });
  const original: Binding = {
    keys: ['o'],
    hint: 'original',
    help: 'see the original, uncut',
    run: () => navigator.open(() => openOriginal(session, ref)),
  };
  const history: Binding = {
    keys: ['l'],
    hint: 'log',
    help: "see this record in its thread's history",
    run: () => navigator.open(() => openHistory(session, thread, ref)),
  };
  const hasOriginal = shown.output !== undefined || (shown.type === 'state' && shown.kind === 'text');
  const origin = [threadName(thread), wording.when(shown.at), shown.ref, ...(shown.undone ? ['undone'] : [])];
  return new Pager(
    [styled('bold', recordTitle(shown)), styled('dim', `  ${origin.join('  ')}`)],
    renderContent(shown),
    [
      ...(hasOriginal ? [original] : []),
      ...(shown.undone ? [] : [history]),
      ...(shown.type === 'state' ? [] : [pinBinding(session, ref)]),
    ],
  );
}

/** A thread's live history, with the cursor on the record `ref`, or else on the last. */
export async function openHistory(session: Session, thread: ThreadName, ref: string | undefined): Promise<Screen> {
  const list = new List(await session.memory.log({ thread: threadSelector(thread) }));
  const start = list.items.findIndex((entry) => entry.ref === ref);
  list.moveTo(start < 0 ? Infinity : start);
  const open = async (entry: LogEntry | undefined): Promise<void> => {
    if (entry) await session.navigator.open(() => openRecord(session, entry.ref, thread));
  };
  return {
    title: () => [styled('bold', 'History'), ` of ${threadName(thread)}`],
    body: ({ height }) =>
      list.body(height, (entry) => [[styled('dim', `${ageLabel(entry.at)}  `), ...historyRow(entry)]]),
    bindings: () => [
      { keys: ['enter', 'right'], hint: 'open', help: 'see the record', run: () => open(list.current) },
      ...list.bindings(),
    ],
  };
}

function historyRow(entry: LogEntry): Line {
  switch (entry.type) {
    case 'message':
      return [kindLabel(entry.role), flat(entry.text)];
    case 'command':
      return [kindLabel(commandLabel(entry)), flat(entry.command), styled('dim', `   ${entry.status}`)];
    case 'state':
      return [kindLabel('state'), styled('bold', `-- ${stateLabel(entry)}, ${entry.kind} --`)];
    case 'note':
      return [kindLabel(entry.pin ? pinLabel(entry.pin) : entry.kind), flat(entry.text)];
  }
}

function recordTitle(shown: Shown): string {
  if (shown.type === 'state') return `${stateLabel(shown)} ${shown.kind}`;
  if (shown.type === 'message') return shown.role === 'user' ? 'user' : 'agent';
  if (shown.type === 'command') return 'command';
  return shown.pin ? pinLabel(shown.pin) : shown.kind;
}

function renderContent(shown: Shown): Paragraph[] {
  switch (shown.type) {
    case 'message':
      return [
        ...(shown.repliedTo ? paragraphs([styled('dim', `(${shown.repliedTo})`)]) : []),
        ...paragraphs(shown.text),
      ];
    case 'note': {
      const end = describePinEnd(shown.pin);
      return [...(end ? paragraphs([styled('yellow', end)]) : []), ...paragraphs(shown.text), ...renderOutput(shown)];
    }
    case 'command':
      return [
        ...paragraphs([styled('bold', shown.command)], ['$ ']),
        { text: [styled(shown.failed ? 'red' : undefined, shown.status)] },
        ...(shown.freshness ? [{ text: freshnessLine(shown.freshness) }] : []),
        ...renderOutput(shown),
      ];
    case 'state':
      if (shown.parts)
        return shown.parts.flatMap(({ label, text, bytes = 0 }) =>
          paragraphs(text ?? [styled('dim', `[${label}: encrypted, ${size(bytes)}]`)]),
        );
      if (shown.kind === 'text') return renderItems(shown.text);
      return [
        ...paragraphs(describeUnreadable(shown.kind, shown.state?.bytes)),
        ...paragraphs('Press l for the messages and commands that led up to it.'),
      ];
  }
}

function renderItems(text: string): Paragraph[] {
  const items = parseText(text);
  const listed = items.flatMap(({ section, kind, text }, index) => [
    ...(section === items[index - 1]?.section
      ? []
      : [BLANK, ...(section ? paragraphs([styled('bold', section)]) : [])]),
    ...paragraphs(text, ['  ', kindLabel(kind)]),
  ]);
  return [{ text: [styled('dim', count(items.length, 'item'))] }, ...listed];
}

function renderOutput({ output }: Shown): Paragraph[] {
  if (!output) return [];
  const { excerpt, shownLines, lines, cutByHost } = output;
  const receipt = [
    ...(shownLines < lines ? [`${grouped(shownLines)} of ${count(lines, 'line')}. Press o for the original.`] : []),
    ...(cutByHost ? ['The host had cut this output.'] : []),
    ...(lines === 0 ? ['No output.'] : []),
  ];
  return [...(receipt.length > 0 ? [{ text: [styled('dim', receipt.join(' '))] }] : []), BLANK, ...paragraphs(excerpt)];
}
