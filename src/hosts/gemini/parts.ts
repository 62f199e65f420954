import { FRAME_OPEN, NOTE_PREFIX } from '../../core/frame.js';
import { recordId } from '../../core/ids.js';
import { obj, str, strings, type Json } from '../../core/json.js';
import { ACKNOWLEDGEMENT } from './runtime.js';

const HOST_TEXT =
  /^\s*(?:<(?:session|hook)_context>|\[?System: (?:Potential loop|Please continue|You previously|You successfully)|Here is (?:a summary of changes in )?the user's editor context|This is the Gemini CLI\. We are setting up)/;
const SESSION_CONTEXT = /^\s*<session_context>/;
/** Gemini CLI escapes `<` and `>` in a hook's context. It goes before a prompt given with -p, or after a tool's result. */
const HOOK_CONTEXT_FIRST = /^<hook_context>[^<>]*<\/hook_context>\n\n/;
const HOOK_CONTEXT_LAST = /^\n\n<hook_context>[^<>]*<\/hook_context>$/;
const REFERENCES = /^\s*--- Content from referenced files ---/;
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([^]*)\n<\/user_input>/;

/** Content is a string, a part, or a list of either. */
export function listParts(content: unknown): Json[] {
  return [content ?? []].flat().map((part: unknown) => (typeof part === 'string' ? { text: part } : obj(part)));
}

export function joinText(content: unknown): string {
  return listTexts(content).join('');
}

/** A tool's result without the context that a hook added to it. */
export function stripHookContext(result: string): string {
  const start = result.lastIndexOf('\n\n<hook_context>');
  return start >= 0 && HOOK_CONTEXT_LAST.test(result.slice(start)) ? result.slice(0, start) : result;
}

/** What a person typed, without the files, prompts and hook output that Gemini CLI adds. Empty if nothing. */
export function extractUserText({ type, content, displayContent }: Json): string {
  const texts = type === 'user' ? listTexts(content).map((text) => text.replace(HOOK_CONTEXT_FIRST, '')) : [];
  const hints = texts.flatMap((text) => STEERING.exec(text)?.[1] ?? []);
  if (hints.length > 0) return hints.join('\n');
  const parts = listParts(content);
  if (type !== 'user' || parts.some((part) => 'functionResponse' in part)) return '';
  const end = texts.findIndex((text) => REFERENCES.test(text));
  const own = texts.slice(0, end < 0 ? undefined : end).filter((text) => !isInjected(text));
  const shown = joinText(displayContent).replace(HOOK_CONTEXT_FIRST, '');
  // When Gemini CLI sends "Please continue.", it displays the turn's request again.
  if (own.length === 0 || (shown && own.join('') === 'Please continue.')) return '';
  const words = shown || own.join('\n');
  return words.trim() ? words : '';
}

/**
 * Whether a message starts with <session_context>. It can have more parts, since Gemini CLI joins adjacent messages.
 */
export function startsHistory({ type, content }: Json): boolean {
  return type === 'user' && SESSION_CONTEXT.test(listTexts(content)[0] ?? '');
}

/** A message's text without <session_context>. */
export function extractBody({ content }: Json): string {
  return afterContext(content).join('');
}

/** A hash of a user message's first part, which stays the same when the message is rewritten or joined to others. */
export function hashOpening({ type, content }: Json): string | undefined {
  const [first] = type === 'user' ? afterContext(content) : [];
  return first === undefined ? undefined : recordId(first).slice(0, 12);
}

/** Whether a text has a summary in it. The model's reply is stored as it came, with any words around that. */
export function holdsSnapshot(text: string): boolean {
  return /^[ \t]{0,40}<state_snapshot>/m.test(text) && text.includes('</state_snapshot>');
}

export function isSnapshot(text: string): boolean {
  return (
    /^\s*(?:```\w*\s*)?<(?:scratchpad|state_snapshot)>/.test(text) && /<\/state_snapshot>\s*(?:```\s*)?$/.test(text)
  );
}

/** The reply that Gemini CLI puts after a summary. One that a model gave names the model. */
export function isAcknowledgement({ type, content, model }: Json): boolean {
  return type === 'gemini' && str(model) === undefined && joinText(content) === ACKNOWLEDGEMENT;
}

function afterContext(content: unknown): string[] {
  return listTexts(content).filter((text) => !SESSION_CONTEXT.test(text));
}

function listTexts(content: unknown): string[] {
  return strings(listParts(content).map((part) => (part.thought ? undefined : part.text)));
}

/** Whether the host or memoryctl wrote this text in the user's role. */
function isInjected(text: string): boolean {
  return HOST_TEXT.test(text) || [FRAME_OPEN, NOTE_PREFIX].some((start) => text.trimStart().startsWith(start));
}
