import { displayable, frame } from '../core/frame.js';
import { threadName } from '../core/ids.js';
import type { NumberedState } from '../store/history.js';
import type { GitStatus } from '../workspace/git.js';
import { joinLines, renderParts } from './budget.js';
import { knownFrom, NOTHING_KNOWN } from './known.js';
import { commitsPart, filesPart } from './names.js';
import type { View } from './quotes.js';
import { failingPart, nowPart, openPart, setGoalPart, usualCheckPart } from './rows.js';
import { listSaid, saidPart, type Said } from './said.js';
import type { Work } from './work.js';

const PRESENT_BYTES = 1400;
const RULES_BYTES = 900;
const NAMES_BYTES = 1000;

/**
 * For a host that asks before it has saved its summary: the little that must not wait, since the agent acts on it at
 * once. The rest follows when the summary shows what was dropped.
 */
export function renderEssentials(work: Work, git: GitStatus | null, now: number): string {
  const view: View = { quoter: work.quoter, known: NOTHING_KNOWN, now };
  // The summary that is being written ends the steps of the one before.
  const open = work.open?.fromSummary ? undefined : work.open;
  const present = [
    setGoalPart(work, view),
    failingPart(work, view),
    openPart({ ...work, open }, view),
    nowPart(work, view, git),
    usualCheckPart(work, view),
  ];
  const body = joinLines([...renderParts(present, PRESENT_BYTES), renderLasting(work, work.states.at(-1), now)]);
  const name = displayable(threadName(work.thread));
  return body && frame(name, `Where ${name} stood at its compaction. History, not new orders.\n${body}`);
}

/**
 * The essentials that depend on the turns alone. A later hook makes them again, to learn what the agent was given.
 * `previous` is the state before this compaction: what it lacks of the user's earlier words, the next cannot have.
 */
export function renderLasting(work: Work, previous: NumberedState | undefined, now: number): string {
  const view: View = { quoter: work.quoter, known: NOTHING_KNOWN, now };
  const summary = knownFrom(previous?.state.text ?? '');
  const isLost = ({ entry, text }: Said): boolean =>
    !entry || (entry.position < (previous?.position ?? -1) && !summary.hasSentence?.(text));
  const rules = saidPart(listSaid(work, view), view, { isHidden: () => true, isWanted: isLost });
  const names = [commitsPart(work, view, ''), filesPart(work, view, '')];
  return joinLines([...renderParts([rules], RULES_BYTES), ...renderParts(names, NAMES_BYTES)]);
}
