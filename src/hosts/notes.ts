import type { RecordEvent } from '../core/events.js';
import { recordId } from '../core/ids.js';
import { str, type Json } from '../core/json.js';
import type { CommandRecord, GoalStatus, MessageRecord, NoteKind, PlanStatus, PlanStep } from '../core/records.js';
import { oneLine } from '../core/tokens.js';
import { sanitize } from '../core/frame.js';

/** The fields that every record has. */
export interface Identity {
  id: string;
  at: number | null;
  externalId?: string;
}

/** Counts equal records that share the latest timestamp, so that each gets its own id. It is saved in a cursor. */
export interface Occurrences {
  at: number | null;
  counts: Record<string, number>;
}

export function userMessage(identity: Identity, text: string, context?: MessageRecord['context']): RecordEvent {
  return { type: 'record', record: { type: 'message', role: 'user', ...identity, text, context } };
}

export function agentMessage(identity: Identity, text: string): RecordEvent {
  return { type: 'record', record: { type: 'message', role: 'assistant', ...identity, text } };
}

export function commandEvent(record: Omit<CommandRecord, 'type'>, output: string | undefined): RecordEvent {
  return { type: 'record', record: { type: 'command', ...record }, original: output };
}

/** One replacement, as the lines of a diff. */
export function patchText(before: unknown, after: unknown): string {
  const marked = (sign: string, text: unknown): string[] => (str(text) ? [String(text).replace(/^/gm, sign)] : []);
  return [...marked('-', before), ...marked('+', after)].join('\n');
}

export function editNote(identity: Identity, files: string[], patch: string): RecordEvent {
  const text = `Edited ${files.join(', ')}`;
  return { type: 'record', record: { type: 'note', kind: 'edit', ...identity, text, files }, original: patch };
}

export function planNote(identity: Identity, steps: PlanStep[]): RecordEvent {
  const text = steps.map((step) => `[${step.status === 'completed' ? 'x' : ' '}] ${step.text}`).join('\n');
  return { type: 'record', record: { type: 'note', kind: 'plan', ...identity, text, steps } };
}

export function planStep(text: string, status: unknown): PlanStep {
  return { text, status: status === 'completed' || status === 'in_progress' ? status : 'pending' };
}

export function readTodo({ content, status }: Json): PlanStep {
  return planStep(str(content) ?? '', status);
}

export function prosePlanNote(identity: Identity, text: string, status: PlanStatus, file?: string): RecordEvent {
  const files = file === undefined ? undefined : [file];
  return { type: 'record', record: { type: 'note', kind: 'plan', ...identity, text, status, files } };
}

export function goalNote(identity: Identity, text: string, status: GoalStatus): RecordEvent {
  return { type: 'record', record: { type: 'note', kind: 'goal', ...identity, text, status } };
}

export function readNotes(identity: Identity, files: string[]): RecordEvent[] {
  const text = `Read ${files.join(', ')}`;
  return files.length > 0 ? [{ type: 'record', record: { type: 'note', kind: 'read', ...identity, text, files } }] : [];
}

export function searchNotes(identity: Identity, pattern: unknown, folder: unknown): RecordEvent[] {
  if (typeof pattern !== 'string') return [];
  const files = typeof folder === 'string' ? [folder] : undefined;
  return [{ type: 'record', record: { type: 'note', kind: 'search', ...identity, text: pattern, files } }];
}

/** The user's answer to one question of a tool call. `key` tells that call's questions apart. */
export function answerMessages(call: Identity, key: string | number, question: unknown, text = ''): RecordEvent[] {
  const identity = { ...call, id: recordId(call.id, key) };
  return text.trim() ? [userMessage(identity, text, { kind: 'answered', text: str(question) ?? '' })] : [];
}

/** The files that an `apply_patch` patch changes. */
export function listPatchedFiles(patch: string): string[] {
  return [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)].map(([, file = '']) => file);
}

export function textNote(identity: Identity, kind: NoteKind, text: string): RecordEvent {
  return { type: 'record', record: { type: 'note', kind, ...identity, text } };
}

export function toolNote(identity: Identity, tool: string, input: unknown, result: string): RecordEvent {
  const text = `${tool} ${oneLine(sanitize(JSON.stringify(input ?? {})), 300)}`;
  return { type: 'record', record: { type: 'note', kind: 'tool', ...identity, text }, original: result };
}

/** A record's id from its time and content, for a host whose own ids change in a fork or a migration. */
export function idByTime(seen: Occurrences, at: number | null, ...content: string[]): string {
  if (at !== seen.at) Object.assign(seen, { at, counts: {} });
  const id = recordId(at, ...content);
  const before = seen.counts[id] ?? 0;
  seen.counts[id] = before + 1;
  return before === 0 ? id : recordId(id, before);
}
