import type { MessageRecord, NoteRecord } from '../core/records.js';
import { oneLine } from '../core/tokens.js';
import type { Positioned } from '../store/history.js';
import { joinParts, listWithin, textPart, type Part } from './budget.js';
import { clipWords } from './excerpt.js';
import { cue, quotePart, userQuotePart, type View } from './quotes.js';
import { findProposal } from './replies.js';
import { changesPart } from './turn-changes.js';
import { listChecks } from './turn-checks.js';
import { isAgentMessage, isNote, userRequest, type Turn } from './turns.js';

export interface TurnStyle {
  /** Starts the first line; `indent` starts the others. */
  lead: string;
  indent: string;
  weight: number;
  /** False for a reader who gets the user's messages themselves. */
  withRequest: boolean;
  /** All turns are shown whole, so there is room for findings, and what a short reply answered stands just above it. */
  isWhole?: boolean;
  isLatest?: boolean;
}

/** Before its answer, an agent mostly says what it will do next. A message of this length has a finding too. */
export const FINDING_CHARACTERS = 280;
/** With less room than this, a turn that has an answer is told by that alone. */
const DETAIL_BYTES = 900;
const PROGRESS_BYTES = 240;
const NOTICE_BYTES = 400;
const PROPOSAL_BYTES = 420;
const NOTE_LEADS: Partial<Record<NoteRecord['kind'], string>> = {
  plan: 'Approved plan: ',
  goal: 'Goal set: ',
  task: 'Task: ',
  notice: 'Not from the user: ',
};

/** A turn that makes sense when read alone: what was asked, what was said and what was done. */
export function turnPart(turn: Turn, view: View, style: TurnStyle): Part {
  const { indent, weight, isLatest } = style;
  const inner = `${indent}  `;
  const request = style.withRequest || !userRequest(turn) ? requestParts(turn, view, style) : [];
  const isKept = view.known.hasMessage(turn.answer?.position ?? -1);
  const answer =
    turn.answer && !isKept
      ? [quotePart(turn.answer.record, view, { lead: `${indent}Agent: `, indent: inner, weight: 5, isLatest })]
      : [];
  const isTerse = isKept || (turn.answer?.record.text.length ?? 0) < FINDING_CHARACTERS / 2;
  const progress = progressPart(turn, view, style, isTerse ? 4 : 1.5);
  const changes = changesPart(turn, view, indent);
  const checks = listChecks(turn);
  const checked = listPart(`${indent}Checks: `, checks, 1);
  const told = [...request, ...(isTerse || style.isWhole || !style.withRequest ? [progress] : []), ...answer, changes];
  const full = joinParts([...told, checked], weight);
  const short = joinParts(
    told.filter((part) => isTerse || part !== progress),
    weight,
  );
  const render = (bytes: number): string => {
    const text = (bytes >= Math.min(full.size, DETAIL_BYTES) ? full : short).render(bytes);
    return text && style.lead + text.slice(indent.length);
  };
  return { size: full.size, weight, render };
}

function requestParts(turn: Turn, view: View, { indent, isWhole }: TurnStyle): Part[] {
  const message = userRequest(turn);
  if (!message) {
    return turn.request ? [notePart(turn.request as Positioned<NoteRecord>, view, indent)] : [];
  }
  const { follows } = turn;
  const asked = userQuotePart(message, view, { lead: `${indent}User: `, indent: `${indent}  `, weight: 4 });
  const proposal = findProposal(message.record, () =>
    follows ? view.quoter.quote(follows.record.text).sentences() : [],
  );
  const isAbove = isWhole || view.known.hasMessage(follows?.position ?? -1);
  if (!proposal || (isAbove && proposal.verb === 'answered' && !message.record.context)) return [asked];
  const lead = `${indent}  ${proposal.verb === 'answered' ? 'in reply to' : proposal.verb}: `;
  const quote = (bytes: number): string => {
    const room = Math.min(bytes - lead.length - 2, PROPOSAL_BYTES);
    return room < 60 ? '' : `${lead}"${view.quoter.relative(proposal.quote(room))}"`;
  };
  return [asked, textPart(quote(Infinity), 6, quote)];
}

/** A plan has a row of its own, so here its title is enough. */
function notePart({ record: note, position }: Positioned<NoteRecord>, view: View, indent: string): Part {
  const { text } = view.quoter.quote(note.text);
  const lead = `${indent}${NOTE_LEADS[note.kind] ?? ''}`;
  const gist = note.kind === 'plan' ? (text.split('\n')[0] ?? '').replace(/^#+ /, '') : text;
  const shown = oneLine(
    view.known.hasMessage(position) ? cue(gist) : gist,
    note.kind === 'notice' ? NOTICE_BYTES : Infinity,
  );
  return textPart(`${lead}"${shown}"`, 1.5, (bytes) =>
    bytes - lead.length < 30 ? '' : `${lead}"${clipWords(shown, bytes - lead.length - 2)}"`,
  );
}

/** What was found on the way. Of a turn with no answer, also the agent's last words, whatever their length. */
function progressPart(turn: Turn, view: View, { indent, isLatest }: TurnStyle, weight: number): Part {
  const said = turn.steps.filter(
    (step): step is Positioned<MessageRecord | NoteRecord> =>
      step !== turn.answer && !view.known.hasMessage(step.position) && (isAgentMessage(step) || isNote(step, 'report')),
  );
  const lastWords = turn.answer ? 0 : isLatest ? 4 : 1;
  const parts = said
    .filter(({ record }, index) => record.text.length >= FINDING_CHARACTERS || index >= said.length - lastWords)
    .map(({ record }) => {
      const lead = `${indent}${record.type === 'note' ? 'Subagent' : 'Agent, midway'}: `;
      return quotePart(record, view, { lead, indent: `${indent}  `, weight: 1 });
    });
  const all = joinParts(parts, weight);
  const render = (bytes: number): string => {
    const newest = parts.slice(-Math.max(1, Math.floor(bytes / PROGRESS_BYTES)));
    return (all.size <= bytes ? all : joinParts(newest, weight)).render(bytes);
  };
  return { ...all, render };
}

function listPart(lead: string, items: string[], weight: number): Part {
  return textPart(items.length > 0 ? lead + items.join('; ') : '', weight, (bytes) => {
    const text = listWithin(items.toReversed(), '; ', bytes - lead.length);
    return text && lead + text;
  });
}
