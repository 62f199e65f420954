import type { Diff, DiffItemInfo } from '../../app/diff.js';
import { describeUncompared, stateLabel } from '../../core/labels.js';
import { markChangeSegments } from '../../merge/diff.js';
import { kindLabel } from '../labels.js';
import { Pager } from '../pager.js';
import type { Screen } from '../screen.js';
import type { Session } from '../session.js';
import { BLANK, paragraphs, styled, type Paragraph, type Style } from '../text.js';

const CHANGE_STYLES = { removed: 'red', added: 'green' } as const;

/** What the newer of two states dropped, changed and added. */
export async function openDiff({ memory }: Session, refs: string[], thread: string): Promise<Screen> {
  const diff = await memory.diff(refs, { thread });
  const heading = styled('bold', diff.states.map(stateLabel).join(' -> '));
  const { dropped, changed, added, kept } = diff;
  if (!dropped || !changed || !added)
    return new Pager([heading, '  what happened between them'], lineageParagraphs(diff));

  const tally = [
    styled('red', `  ${dropped.length} dropped`),
    styled('yellow', `  ${changed.length} changed`),
    styled('green', `  ${added.length} added`),
    `  ${kept} kept`,
  ];
  const body = [
    ...section('Dropped', dropped.flatMap(item('-', 'red'))),
    ...section('Changed', changed.flatMap(change)),
    ...section('Added', added.flatMap(item('+', 'green'))),
  ];
  return new Pager([heading, ...tally], body.length > 0 ? body.slice(1) : paragraphs('They hold the same items.'));
}

function section(title: string, content: Paragraph[]): Paragraph[] {
  return content.length > 0 ? [BLANK, { text: [styled('bold', title)] }, ...content] : [];
}

function item(sign: string, style: Style): (item: DiffItemInfo) => Paragraph[] {
  return ({ kind, text }) => paragraphs([styled(style, text)], [styled(style, `${sign} `), kindLabel(kind)]);
}

function change({ before, after }: { before: string; after: string }): Paragraph[] {
  const runs = markChangeSegments(before, after).map(({ text, change }) =>
    styled(change && CHANGE_STYLES[change], text),
  );
  return paragraphs(runs, [styled('yellow', '~ ')]);
}

function lineageParagraphs({ states, lineage = [], digest, repair }: Diff): Paragraph[] {
  const transitions = lineage.filter(
    ({ kind }, at) => kind !== lineage[at - 1]?.kind || kind !== lineage[at + 1]?.kind,
  );
  return [
    ...paragraphs(describeUncompared(states)),
    ...section('Lineage', [
      ...paragraphs(transitions.map(({ label, kind }) => `${label} ${kind}`).join(' -> ') || 'None in common.'),
      ...(repair ? paragraphs([styled('red', 'Memory was lost on the way.')]) : []),
    ]),
    ...section('Between them', digest ? paragraphs(digest) : []),
  ];
}
