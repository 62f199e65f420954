/** Separates what a person wrote from what programs send in the user's role, where no field of the record tells. */
import type { RecordEvent } from '../core/events.js';
import { recordId } from '../core/ids.js';
import { CLAUDE_NOTICES, readClarification, splitClaudePlan } from './claude/user-text.js';
import { readAnswers, splitCodexPlan, splitRequest } from './codex/user-text.js';
import { prosePlanNote, textNote, userMessage, type Identity } from './notes.js';
import { isEditorState, stripWrappers, type UserText } from './wrappers.js';

export interface UserTextOptions {
  /** The tool call that the user rejected, if the text is their feedback on it. */
  refused?: string;
  /** The plan that the record names in a field of its own. */
  plan?: string;
}

/** Whole messages that programs send with no field or tag to mark them. */
const HOST_NOTICES = [
  ...CLAUDE_NOTICES,
  /^[^\n]{0,80} while you were working\b[^\n]{0,80}\. Please continue from where you left off\.$/,
  /<!-- [A-Z_]{1,40}_INTERNAL_[A-Z_]{1,40} -->$/,
];

/**
 * The records for a text in the user's role: the person's messages, an approved plan, and a notice for the rest. The
 * first record keeps the id of `identity`, so refs and rewinds find it whatever its type.
 */
export function readUserText(identity: Identity, text: string, options: UserTextOptions = {}): RecordEvent[] {
  const { words, plan, notice } = splitText(text, options.plan);
  const events: RecordEvent[] = [];
  const identify = (part: string | number): Identity =>
    events.length === 0 ? identity : { ...identity, id: recordId(identity.id, 'part', part) };
  const refusal = options.refused === undefined ? undefined : ({ kind: 'refused', text: options.refused } as const);
  for (const [index, { text: said, question }] of words.entries()) {
    const context = question === undefined ? refusal : ({ kind: 'answered', text: question } as const);
    events.push(userMessage(identify(index), said, context));
  }
  if (plan) events.push(prosePlanNote(identify('plan'), plan, 'approved'));
  if (notice || events.length === 0) events.push(textNote(identify('notice'), 'notice', notice || text));
  return events;
}

function splitText(text: string, knownPlan: string | undefined): UserText {
  if (HOST_NOTICES.some((pattern) => pattern.test(text.trim()))) return { words: [], notice: text };
  const clarification = readClarification(text);
  if (clarification) return clarification;
  const { wrappers, rest } = stripWrappers(text);
  const { context, request } = splitRequest(rest, wrappers.length > 0);
  const words = request.trim() ? [{ text: request }] : [];
  const parts = splitCodexPlan(request) ?? splitClaudePlan(request, knownPlan) ?? { words };
  const notices = context ? [context] : [];
  for (const wrapper of wrappers) {
    const answers = readAnswers(wrapper);
    parts.words = parts.words.concat(answers);
    if (answers.length === 0 && !isEditorState(wrapper)) notices.push(wrapper.text);
  }
  return { ...parts, notice: notices.join('\n\n') };
}
