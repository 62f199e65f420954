import { byteLength, count, oneLine } from '../core/tokens.js';
import { joinWithin } from './budget.js';
import { clipWords, excerpt } from './excerpt.js';
import type { Quoter } from './quoter.js';
import { isAgentMessage, isCommand, isNote, type Turn } from './turns.js';
import { fileName } from './working-set.js';

const [QUOTE_BYTES, SUBJECT_BYTES, FILES_BYTES] = [90, 50, 60];
/** A shorter request, such as "yes, do that", does not say what the work was. */
const MIN_REQUEST_BYTES = 30;

/**
 * One line on the turns between two states: what was asked or else what the agent last said, the last commit, and the
 * files edited most. Empty if nothing happened.
 */
export function describeWindow(turns: Turn[], quoter: Quoter): string {
  const steps = turns.flatMap((turn) => turn.steps);
  const commits = turns.flatMap(({ git }) => git).filter((event) => event.kind === 'commit');
  const subject = commits.at(-1)?.subject;
  const files = [...new Set(listMostEdited(turns).map((file) => fileName(quoter.quote(file).text)))];
  const commands = steps.filter(isCommand).length;
  const made = commits.filter(({ amends }) => !amends).length;
  const facts = [
    quoteSubject(turns, quoter),
    subject &&
      `${made > 1 ? `${made} commits, the last` : 'commit'} "${shorten(quoter.quote(subject).text, SUBJECT_BYTES)}"`,
    files.length > 0 && `edited ${joinWithin(files, ', ', FILES_BYTES) || count(files.length, 'file')}`,
    !subject && files.length === 0 && commands > 0 && `ran ${count(commands, 'command')}`,
  ];
  return facts.filter(Boolean).join('; ').replace(/\s+/g, ' ');
}

/** The request that led to the most work. A window inside one long turn has none, and gets the agent's last words. */
function quoteSubject(turns: Turn[], quoter: Quoter): string {
  const requests = turns
    .toSorted((a, b) => b.steps.length - a.steps.length)
    .flatMap(({ request }) => (request && !isNote(request, 'notice') ? request.record.text : []));
  const telling = requests.find((text) => byteLength(text) >= MIN_REQUEST_BYTES);
  const said = turns.flatMap(({ steps }) => steps).findLast(isAgentMessage)?.record.text;
  if (telling === undefined && said !== undefined) {
    const quoted = quoter.quote(said);
    return `agent: "${shorten(excerpt(quoted.sentences(), QUOTE_BYTES) || quoted.text, QUOTE_BYTES)}"`;
  }
  const request = telling ?? requests[0];
  return request === undefined ? '' : `"${shorten(quoter.quote(request).text, QUOTE_BYTES)}"`;
}

function listMostEdited(turns: Turn[]): string[] {
  const edits = new Map(turns.flatMap(({ edited }) => edited).map((file) => [file, 0]));
  for (const step of turns.flatMap(({ steps }) => steps)) {
    const files = isNote(step, 'edit') ? (step.record.files ?? []) : [];
    for (const file of files.filter((each) => edits.has(each))) edits.set(file, (edits.get(file) ?? 0) + 1);
  }
  return [...edits].sort((a, b) => b[1] - a[1]).map(([file]) => file);
}

function shorten(text: string, bytes: number): string {
  return clipWords(oneLine(text, 2 * bytes), bytes);
}
