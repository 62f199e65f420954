/** Results as text, for the command line and the MCP tools. A budget is measured on this. */
import { escapeTags, sanitize } from '../../core/frame.js';
import { threadName } from '../../core/ids.js';
import { commandLabel, formatAge, joinLines, LINK_ADVICE } from '../../core/labels.js';
import { describePinEnd, pinLabel } from '../../core/pins.js';
import { count, oneLine } from '../../core/tokens.js';
import type { Hit, Passage, Results } from './hit.js';

export type Paint = (style: 'red' | 'green' | 'yellow' | 'dim' | 'bold', text: string) => string;

const INDENT = ' '.repeat(6);
const REFS_SHOWN = 3;
export const RELATIONS: Record<Passage['relation'], string> = {
  match: 'same turn',
  request: 'request',
  conclusion: 'conclusion',
  later: 'later, may change this',
};

const plain: Paint = (_, text) => text;

/** The results, the note, and a last line with the count and the next command. */
export function formatResults({ results, matches, note }: Results, paint = plain): string[] {
  const notes = note ? [paint('dim', sanitize(note))] : [];
  const [first] = results;
  if (!first) return ['Nothing found. Try other words, or every project with --all.', ...notes, LINK_ADVICE];
  const withThread = spansThreads(results);
  return [
    ...notes,
    ...results.flatMap((hit) => formatHit(hit, withThread, paint)),
    `${formatTally({ results, matches })}. More: memoryctl show ${first.ref} --context 3`,
  ];
}

/** How many matches are shown, and their thread if they have only one. */
export function formatTally({ results, matches }: Results): string {
  const countRecords = ({ passages, more }: Hit): number =>
    passages.reduce((sum, { command }) => sum + (command?.runs ?? 1), more.length);
  const shown = results.reduce((sum, hit) => sum + countRecords(hit), 0);
  const origin = results[0] && !spansThreads(results) ? ` in ${formatThread(results[0])}` : '';
  return shown < matches
    ? `${results.length} of ${count(matches, 'match', 'matches')}${origin}`
    : count(results.length, 'match', 'matches') + origin;
}

export function spansThreads(results: Hit[]): boolean {
  return results.some((hit) => hit.thread !== results[0]?.thread);
}

export function formatHit(hit: Hit, withThread: boolean, paint = plain): string[] {
  const label = hit.type === 'state' ? (hit.state ?? 'state') : hit.pin ? pinLabel(hit.pin) : labelPassage(hit);
  const pinEnd = describePinEnd(hit.pin);
  const lead = `${paint('bold', hit.ref)}  ${label.padEnd(6)} ${formatAge(hit.at).padStart(3)}`;
  const rest = hit.more.length - REFS_SHOWN;
  const where = joinLines(
    [
      withThread && `in ${formatThread(hit)}`,
      hit.state && hit.type !== 'state' && `before ${hit.state}`,
      hit.undone && 'undone',
      hit.more.length > 0 &&
        `also in this turn: ${hit.more.slice(0, REFS_SHOWN).join(' ')}${rest > 0 ? ` and ${rest} more` : ''}`,
    ],
    '; ',
  );
  const isLaterQuoted = hit.passages.some(({ ref }) => ref === hit.later);
  return [
    ...hit.passages.flatMap((passage, index) =>
      formatPassage(passage, index === 0 ? lead : INDENT + paint('dim', introduce(passage)), paint),
    ),
    ...(pinEnd ? [INDENT + paint('yellow', escapeTags(pinEnd))] : []),
    ...(hit.later && !isLaterQuoted ? [INDENT + paint('yellow', `${RELATIONS.later}: see ${hit.later}`)] : []),
    ...(where ? [INDENT + paint('dim', `(${where})`)] : []),
  ];
}

/** Says whose a passage is, and why it is shown: `conclusion (agent, m_403a):`. */
export function introduce(passage: Passage): string {
  return `${RELATIONS[passage.relation]} (${labelPassage(passage)}, ${passage.ref}):`;
}

function labelPassage({ kind, command }: Pick<Passage, 'kind' | 'command'>): string {
  return command ? commandLabel(command) : kind === 'assistant' ? 'agent' : kind;
}

/** Each line of remembered text has a prefix or is quoted, so that it cannot be mistaken for a result's heading. */
function formatPassage({ text, command, freshness, repliedTo }: Passage, lead: string, paint: Paint): string[] {
  const lines = escapeTags(text)
    .split('\n')
    .filter((line) => line.trim());
  const quote = (each: string[]): string[] => each.map((line) => `${INDENT}| ${line}`);
  if (!command) {
    const reply = repliedTo ? `  (${escapeTags(repliedTo)})` : '';
    return lines.length === 1 ? [`${lead}  "${lines.join('')}"${reply}`] : [lead + reply, ...quote(lines)];
  }
  const runs = command.runs > 1 ? `   (${command.runs} runs ended this way)` : '';
  const verdict = freshness && `${freshness.verdict}: ${oneLine(escapeTags(freshness.reason), 200)}`;
  return [
    `${lead}  ${lines[0] ?? ''}   ${paint(command.failed ? 'red' : 'dim', command.status)}${runs}`,
    ...quote(lines.slice(1)),
    ...(verdict ? [INDENT + paint(freshness.verdict === 'fresh' ? 'green' : 'yellow', verdict)] : []),
  ];
}

function formatThread({ host, thread, subject }: Hit): string {
  const name = oneLine(escapeTags(threadName({ host, id: thread })), 80);
  return subject ? `${name} "${escapeTags(subject)}"` : name;
}
