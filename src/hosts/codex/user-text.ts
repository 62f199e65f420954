/** What Codex writes in the user's role. */
import { objects, str, strings, tryParse } from '../../core/json.js';
import type { UserText, Wrapper } from '../wrappers.js';

/** How Codex's own context messages start. */
export const HOST_CONTEXT = /^(?:<(?:environment_context|user_instructions)>|# AGENTS\.md instructions)/;
const PLAN = /^(?:PLEASE IMPLEMENT THIS PLAN:\n|A previous agent produced the plan below[^\n]*\n)/;
/** Codex's apps put sections of context above this heading. */
const REQUEST = /(?:^|\n)## My request(?: for Codex)?:\n/;
const EDITOR_STATE = /^# (?:Context from my IDE setup|Files mentioned by the user|In app browser):/;

export function splitRequest(text: string, wasWrapped: boolean): { context?: string; request: string } {
  const heading = REQUEST.exec(text);
  const above = heading ? text.slice(0, heading.index).trim() : '';
  const isContext = above ? /^# [^\n]+:\n/.test(above) : wasWrapped;
  // Comments on a diff or a page stand above the heading too, and the user wrote those.
  if (!heading || !isContext || /^# [^\n]*comments:$/im.test(above)) return { request: text };
  const request = text.slice(heading.index + heading[0].length).trim();
  return { context: EDITOR_STATE.test(above) ? undefined : above, request };
}

export function splitCodexPlan(text: string): UserText | undefined {
  const opening = PLAN.exec(text);
  return opening ? { words: [], plan: text.slice(opening[0].length).trim() } : undefined;
}

/** The replies to questions that Codex asked while it went on working. */
export function readAnswers({ tag, body }: Wrapper): UserText['words'] {
  if (tag !== 'send_user_message_question_reply') return [];
  return objects([tryParse(body)].flat())
    .map(({ question, answer }) => ({ text: strings([answer].flat()).join('\n'), question: str(question) ?? '' }))
    .filter(({ text }) => text.trim());
}
