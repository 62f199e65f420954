import type { MessageRecord, NoteRecord } from '../core/records.js';
import { oneLine } from '../core/tokens.js';
import type { Positioned } from '../store/history.js';
import { formatList, joinParts, textPart, type Part } from './budget.js';
import { clipWords } from './excerpt.js';
import { firstWords, quotePart, userQuotePart, type View } from './quotes.js';
import { findProposal } from './replies.js';
import { changesPart } from './turn-changes.js';
import { listChecks } from './turn-checks.js';
import { isAgentMessage, isNote, userRequest, type Turn } from './turns.js';

export interface TurnStyle {
  /** Starts the first line; `indent` starts the others. */
  lead: string;
  indent: string;
  weight: number;
  /** False if the reader gets the user's messages separately. */
  withRequest: boolean;
  /** All turns are shown whole, so findings are included, and what a short reply answers is not repeated. */
  isWhole?: boolean;
  /** It is one of many turns that share too little room, so its checks are left out. */
  isShort?: boolean;
  isLatest?: boolean;
}

/** A message in mid-turn counts as a finding from this length. Shorter ones mostly announce the next step. */
export const FINDING_CHARACTERS = 280;
/** With less room than this, a turn's checks are left out, and so are its findings if it has a full answer. */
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
  const hasProgress = isTerse || style.isWhole || !style.withRequest;
  const progress = hasProgress ? [progressPart(turn, view, style, isTerse ? 4 : 1.5)] : [];
  const outcome = [...answer, changesPart(turn, view, indent)];
  const checks = style.isShort ? [] : [checksPart(`${indent}Checks: `, listChecks(turn))];
  const full = joinParts([...request, ...progress, ...outcome, ...checks], weight);
  const short = joinParts([...request, ...(isTerse ? progress : []), ...outcome], weight);
  const render = (bytes: number): string => {
    const text = (bytes >= Math.min(full.size, DETAIL_BYTES) ? full : short).render(bytes);
    return text && style.lead + text.slice(indent.length);
  };
  return { size: full.size, weight, render };
}

function requestParts(turn: Turn, view: View, { indent, isWhole }: TurnStyle): Part[] {
  const message = userRequest(turn);
  if (!message) return turn.request ? [notePart(turn.request as Positioned<NoteRecord>, view, indent)] : [];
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
  const limit = note.kind === 'notice' ? NOTICE_BYTES : Infinity;
  const shown = oneLine(view.known.hasMessage(position) ? firstWords(gist) : gist, limit);
  return textPart(`${lead}"${shown}"`, 1.5, (bytes) =>
    bytes - lead.length < 30 ? '' : `${lead}"${clipWords(shown, bytes - lead.length - 2)}"`,
  );
}

/** Quotes the findings in the middle of a turn and, if it has no answer, the agent's last messages. */
function progressPart(turn: Turn, view: View, { indent, isLatest }: TurnStyle, weight: number): Part {
  const messages = turn.steps.filter(
    (step): step is Positioned<MessageRecord | NoteRecord> =>
      step !== turn.answer && !view.known.hasMessage(step.position) && (isAgentMessage(step) || isNote(step, 'report')),
  );
  const lastWords = turn.answer ? 0 : isLatest ? 4 : 1;
  const parts = messages
    .filter(({ record }, index) => record.text.length >= FINDING_CHARACTERS || index >= messages.length - lastWords)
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

function checksPart(lead: string, checks: string[]): Part {
  const whole = checks.length > 0 ? lead + checks.join('; ') : '';
  return textPart(whole, 1, (bytes) => formatList(lead, checks.toReversed(), '; ', bytes));
}
