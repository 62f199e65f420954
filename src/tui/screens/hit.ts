import { threadName } from '../../core/ids.js';
import { commandLabel } from '../../core/labels.js';
import { describePinEnd, pinLabel } from '../../core/pins.js';
import { parseQueryTerms } from '../../search/query/terms.js';
import { introduce, RELATIONS } from '../../search/results/format.js';
import type { Hit } from '../../search/results/hit.js';
import { ageLabel, freshnessLine, kindLabel } from '../labels.js';
import { flat, styled, wrap, type Line } from '../text.js';

export const HIT_LINES = 3;
const INDENT = ' '.repeat(6);
/** How much of a long line is shown before the first word that matches. */
const LEAD_IN = 30;

/** A search result: what it is, the passage that matched, and then its freshness, or what came of it. */
export function hitLines(hit: Hit, query: string, width: number, withThread: boolean): Line[] {
  const { command, state } = hit;
  const words = parseQueryTerms(query).flatMap((term) => term.phrase.split(' '));
  const where = [
    state && (hit.type === 'state' ? state : `before ${state}`),
    hit.undone && 'undone',
    withThread && `${threadName({ host: hit.host, id: hit.thread })} "${hit.subject}"`,
  ].filter(Boolean);
  const lead = (kind: string): Line => [styled('dim', `${ageLabel(hit.at)}  `), kindLabel(kind)];
  const lines = (hit.passages[0]?.text ?? '').split('\n').filter((line) => line.trim());
  if (!command) {
    const text = passage(hit.repliedTo ? [...lines, `(${hit.repliedTo})`] : lines, words);
    const [first = [], second = [], more] = wrap({ lead: [INDENT], text }, width - 1);
    const heading = [...lead(hit.pin ? pinLabel(hit.pin) : hit.kind), styled('dim', where.join(', '))];
    const sequel = describeSequel(hit, words);
    if (sequel) return [heading, second.length > 0 ? [...first, '…'] : first, [INDENT, ...sequel]];
    return [heading, first, more ? [...second, '…'] : second];
  }
  const freshness = [INDENT, ...freshnessLine(hit.freshness)];
  const details = styled('dim', `   ${[command.status, ...where].join(', ')}`);
  const output = [INDENT, styled('dim', '| '), ...passage(lines.slice(1), words)];
  return [
    [...lead(commandLabel(command)), ...highlight(flat(lines[0] ?? ''), words), details],
    ...(lines.length > 1 ? [output, freshness] : [freshness, []]),
  ];
}

/** What a reader must know before relying on a result: that a pin ended, a later message, or the turn's conclusion. */
function describeSequel({ pin, later, passages }: Hit, words: string[]): Line | undefined {
  const pinEnd = describePinEnd(pin);
  if (pinEnd) return [styled('yellow', flat(pinEnd))];
  const sequel = passages.slice(1).find(({ relation }) => relation === (later ? 'later' : 'conclusion'));
  if (!sequel) return later ? [styled('yellow', `${RELATIONS.later}: see ${later}`)] : undefined;
  return [styled(later ? 'yellow' : 'dim', `${introduce(sequel)} `), ...highlight(flat(sequel.text), words)];
}

/** Picks the line with the most query words, and starts the passage shortly before the first of them. */
function passage(lines: string[], words: string[]): Line {
  const scores = lines.map((line) => words.filter((word) => line.toLowerCase().includes(word)).length);
  const text = flat(lines.slice(Math.max(0, scores.indexOf(Math.max(...scores)))).join(' '));
  const match = text.search(buildWordPattern(words));
  const start = match > 2 * LEAD_IN ? text.indexOf(' ', match - LEAD_IN) + 1 : 0;
  return highlight(start > 0 && start <= match ? `…${text.slice(start)}` : text, words);
}

function highlight(text: string, words: string[]): Line {
  return text.split(buildWordPattern(words)).map((part, at) => styled(at % 2 === 1 ? 'bold' : undefined, part));
}

/** The words are only letters and digits, so they need no escaping. */
function buildWordPattern(words: string[]): RegExp {
  return new RegExp(`(?<![a-z])(${words.join('|') || '(?!)'})`, 'i');
}
