import type { CommandRecord, MessageRecord, NoteKind, NoteRecord } from '../core/records.js';
import type { Positioned } from '../store/history.js';
import { findGitEvents, mayChangeGit, type GitEvent } from './git-events.js';

/** A request and the work that followed it. */
export interface Turn {
  /** What set the agent to work: the user's message, or else a goal, an approved plan or a notice. */
  request?: Positioned<MessageRecord | NoteRecord>;
  /** The agent's last message before the request, which a short request may be a reply to. */
  follows?: Positioned<MessageRecord>;
  /** All that came after the request. */
  steps: Positioned[];
  /** The agent's closing message. Absent if it was interrupted, or is still at work. */
  answer?: Positioned<MessageRecord>;
  /** In the order of their first edit. */
  edited: string[];
  git: (GitEvent & { position: number })[];
  /** Gives the masked output of one of its commands. */
  readOutput: (run: Positioned<CommandRecord>) => string;
}

/** A host may write these after the agent's closing message. */
const BOOKKEEPING = new Set<NoteKind>(['plan', 'goal', 'pull-request', 'notice']);

/** Splits a stretch of history into turns. The first has no request if the stretch starts in the middle of one. */
export function splitTurns(history: Positioned[], readOutput: Turn['readOutput']): Turn[] {
  const turns: Turn[] = [];
  const pullRequests = new Set<string>();
  for (const entry of history) {
    const { record } = entry;
    if (record.type === 'state' || isNote(entry, 'injected')) continue;
    const current = turns.at(-1);
    if (record.type !== 'command' && opensTurn(record, current)) {
      // Words typed into a tool's prompt come in the middle of the agent's work.
      if (current && record.type === 'message' && record.context) current.answer = undefined;
      const follows = current?.steps.findLast(isAgentMessage);
      turns.push({ request: { ...entry, record }, follows, steps: [], edited: [], git: [], readOutput });
      continue;
    }
    const turn = current ?? { steps: [], edited: [], git: [], readOutput };
    if (!current) turns.push(turn);
    turn.steps.push(entry);
    if (isAgentMessage(entry)) turn.answer = /[:：]\s*$/.test(entry.record.text.slice(-9)) ? undefined : entry;
    else if (isAgentAtWork(entry)) turn.answer = undefined;
    if (record.type === 'note' && record.kind === 'edit') turn.edited.push(...(record.files ?? []));
    for (const event of readGitEvents(entry, readOutput)) {
      // Both the host and the command that opened it report a pull request.
      if (event.kind === 'pull-request' && pullRequests.has(event.url)) continue;
      if (event.kind === 'pull-request') pullRequests.add(event.url);
      turn.git.push({ ...event, position: entry.position });
    }
  }
  const planFiles = listPlanFiles(history);
  return turns.map((turn) => ({ ...turn, edited: [...new Set(turn.edited)].filter((file) => !planFiles.has(file)) }));
}

/** The files that hold plans. Editing them does not count as a change to the project. */
export function listPlanFiles(history: Positioned[]): Set<string> {
  return new Set(history.flatMap((entry) => (isNote(entry, 'plan') ? (entry.record.files ?? []) : [])));
}

export function isAgentMessage(entry: Positioned): entry is Positioned<MessageRecord> {
  return entry.record.type === 'message' && entry.record.role === 'assistant';
}

export function isCommand(entry: Positioned): entry is Positioned<CommandRecord> {
  return entry.record.type === 'command';
}

export function isNote(entry: Positioned, kind: NoteKind): entry is Positioned<NoteRecord> {
  return entry.record.type === 'note' && entry.record.kind === kind;
}

/** The turn's request, if a person wrote it. */
export function userRequest({ request }: Turn): Positioned<MessageRecord> | undefined {
  return request?.record.type === 'message' ? (request as Positioned<MessageRecord>) : undefined;
}

/**
 * A user's message or a subagent's task always opens a turn. A plan, goal or notice does only if the last turn has
 * ended.
 */
function opensTurn(record: MessageRecord | NoteRecord, current: Turn | undefined): boolean {
  if (record.type === 'message') return record.role === 'user';
  if (record.kind === 'task') return true;
  if (current && !current.answer) return false;
  if (record.kind === 'plan') return record.status === 'approved';
  return record.kind === 'notice' || (record.kind === 'goal' && record.status === 'active');
}

function isAgentAtWork({ record }: Positioned): boolean {
  if (record.type === 'command') return !record.byUser;
  return record.type !== 'note' || !BOOKKEEPING.has(record.kind);
}

function readGitEvents(entry: Positioned, readOutput: Turn['readOutput']): GitEvent[] {
  if (isCommand(entry)) return mayChangeGit(entry.record) ? findGitEvents(entry, readOutput(entry)) : [];
  return isNote(entry, 'pull-request') ? [{ kind: 'pull-request', url: entry.record.text }] : [];
}
