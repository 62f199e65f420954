import { formatRef } from '../core/ids.js';
import { byteLength, count, oneLine } from '../core/tokens.js';
import { describeExitStatus } from '../evidence/command-output.js';
import { filteredOutput } from '../evidence/filtered.js';
import { isFileRead, isOwnAnswer } from '../filters/command-line.js';
import type { Positioned } from '../store/history.js';
import type { Store } from '../store/store.js';
import { FINDING_CHARACTERS } from './turn-part.js';
import { isAgentMessage, isCommand, isNote, type Turn } from './turns.js';
import type { Work } from './work.js';

const OUTPUT_TOKENS = { failing: 250, other: 100 };
const RECEIPT_BYTES = 40;

/**
 * Renders the last steps of a turn that fit in `bytes`: commands with their filtered output, and the agent's short
 * remarks. File reads, findings and the answer are left out, since the file list and the turn's own text have them.
 */
export function describeSteps(store: Store, work: Work, turn: Turn, bytes: number): string {
  const steps = turn.steps.filter((step) => step !== turn.answer && isShown(step, turn));
  const texts: string[] = [];
  let room = bytes - RECEIPT_BYTES;
  for (const step of steps.toReversed()) {
    const text = describeStep(store, work, step);
    room -= byteLength(text) + 1;
    if (room < 0) break;
    texts.push(text);
  }
  const hidden = steps.length - texts.length;
  if (texts.length > 0 && hidden > 0) texts.push(`(${count(hidden, 'earlier step')} not shown)`);
  return texts.reverse().join('\n');
}

function isShown(step: Positioned, { answer }: Turn): boolean {
  if (isCommand(step)) return !isOwnAnswer(step.record.command) && !isFileRead(step.record.command);
  // The last words of a turn with no answer are in its own text.
  if (isAgentMessage(step)) return answer !== undefined && step.record.text.length < FINDING_CHARACTERS;
  return isNote(step, 'tool');
}

function describeStep(store: Store, { quoter, failing }: Work, step: Positioned): string {
  const { record } = step;
  if (!isCommand(step)) {
    const text = record.type === 'command' ? '' : oneLine(quoter.quote(record.text).text, 800);
    return record.type === 'note' ? `${record.kind} (${formatRef(record)}): ${text}` : `Agent, midway: "${text}"`;
  }
  const isFailing = failing.some(({ run }) => run.key === step.key);
  const budget = OUTPUT_TOKENS[isFailing ? 'failing' : 'other'];
  const { text, keptLines, lines } = filteredOutput(store, step, { budget });
  return [
    `Ran \`${oneLine(quoter.quote(step.record.command).text, 300)}\` (${describeExitStatus(step)}; ${formatRef(record)})`,
    ...quoter
      .relative(text)
      .split('\n')
      .filter((line) => line.trim())
      .map((line) => `  | ${line}`),
    ...(keptLines < lines ? [`  (${keptLines} of ${lines} lines)`] : []),
  ].join('\n');
}
