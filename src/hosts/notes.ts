import type { RecordEvent } from '../core/events.js';
import { str } from '../core/json.js';
import type { MessageRecord, PlanStep } from '../core/records.js';
import { oneLine } from '../core/tokens.js';
import { displayable } from '../core/frame.js';

/** What every record gets from its host. */
export interface Identity {
  id: string;
  at: number | null;
  externalId?: string;
}

export function userWords(identity: Identity, text: string, context?: MessageRecord['context']): RecordEvent {
  return { type: 'record', record: { type: 'message', role: 'user', ...identity, text, context } };
}

export function agentWords(identity: Identity, text: string): RecordEvent {
  return { type: 'record', record: { type: 'message', role: 'assistant', ...identity, text } };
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

export function textNote(identity: Identity, kind: 'plan' | 'task' | 'report', text: string): RecordEvent {
  return { type: 'record', record: { type: 'note', kind, ...identity, text } };
}

export function toolNote(identity: Identity, tool: string, input: unknown, result: string): RecordEvent {
  const text = `${tool} ${oneLine(displayable(JSON.stringify(input ?? {})), 300)}`;
  return { type: 'record', record: { type: 'note', kind: 'tool', ...identity, text }, original: result };
}
