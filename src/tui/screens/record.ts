import type { Shown } from '../../app/show.js';
import { threadName } from '../../core/ids.js';
import { count, grouped, size } from '../../core/tokens.js';
import { parseText } from '../../states/summary.js';
import { freshnessLine, kindLabel, stateLabel } from '../labels.js';
import { Pager } from '../pager.js';
import type { Binding, Screen } from '../screen.js';
import { keyOf, type Session, type ThreadName } from '../session.js';
import { BLANK, paragraphs, styled, type Paragraph } from '../text.js';
import { listHistory } from './history.js';
import { openOriginal } from './original.js';

/** One record: a state's items, a message, a note, or a command with its short output. */
export async function openRecord(session: Session, ref: string, thread: ThreadName): Promise<Screen> {
  const { memory, navigator, wording } = session;
  const shown = await memory.show(ref, { thread: keyOf(thread) });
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
  return new Pager([styled('bold', nameOf(shown)), styled('dim', `  ${origin.join('  ')}`)], contentOf(shown), [
    ...(hasOriginal ? [original] : []),
    ...(shown.undone ? [] : [history]),
  ]);
}

export function openHistory(session: Session, thread: ThreadName, ref: string | undefined): Promise<Screen> {
  return listHistory(session, thread, ref, (entry) => openRecord(session, entry, thread));
}

function nameOf(shown: Shown): string {
  if (shown.type === 'state') return `${stateLabel(shown)} ${shown.kind}`;
  if (shown.type === 'message') return shown.role === 'user' ? 'user' : 'agent';
  return shown.type === 'note' ? shown.kind : 'command';
}

function contentOf(shown: Shown): Paragraph[] {
  switch (shown.type) {
    case 'message':
      return [
        ...(shown.repliedTo ? paragraphs([styled('dim', `(${shown.repliedTo})`)]) : []),
        ...paragraphs(shown.text),
      ];
    case 'note':
      return [...paragraphs(shown.text), ...outputOf(shown)];
    case 'command':
      return [
        ...paragraphs([styled('bold', shown.command)], ['$ ']),
        { text: [styled(shown.failed ? 'red' : undefined, shown.status)] },
        ...(shown.freshness ? [{ text: freshnessLine(shown.freshness) }] : []),
        ...outputOf(shown),
      ];
    case 'state':
      if (shown.parts)
        return shown.parts.flatMap(({ label, text, bytes = 0 }) =>
          paragraphs(text ?? [styled('dim', `[${label}: encrypted, ${size(bytes)}]`)]),
        );
      if (shown.kind === 'text') return itemsOf(shown.text);
      return [
        ...paragraphs(
          shown.kind === 'opaque'
            ? `Encrypted, ${size(shown.state?.bytes ?? 0)}: only its provider's model can read it.`
            : 'Its content is missing.',
        ),
        ...paragraphs('Press l for the messages and commands that led up to it.'),
      ];
  }
}

function itemsOf(text: string): Paragraph[] {
  const items = parseText(text);
  const listed = items.flatMap(({ section, kind, text }, index) => [
    ...(section === items[index - 1]?.section
      ? []
      : [BLANK, ...(section ? paragraphs([styled('bold', section)]) : [])]),
    ...paragraphs(text, ['  ', kindLabel(kind)]),
  ]);
  return [{ text: [styled('dim', count(items.length, 'item'))] }, ...listed];
}

function outputOf({ output }: Shown): Paragraph[] {
  if (!output) return [];
  const { excerpt, shownLines, lines, cutByHost } = output;
  const receipt = [
    ...(shownLines < lines ? [`${grouped(shownLines)} of ${count(lines, 'line')}. Press o for the original.`] : []),
    ...(cutByHost ? ['The host had cut this output.'] : []),
    ...(lines === 0 ? ['No output.'] : []),
  ];
  return [...(receipt.length > 0 ? [{ text: [styled('dim', receipt.join(' '))] }] : []), BLANK, ...paragraphs(excerpt)];
}
