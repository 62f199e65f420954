import { obj, str, strings, type Json } from '../../core/json.js';

const ACKNOWLEDGEMENT = 'Got it. Thanks for the additional context!';
const FROM_THE_HOST =
  /^\s*(?:<(?:session|hook)_context>|<memory from="|\[memoryctl\] |\[?System: (?:Potential loop|Please continue|You previously|You successfully)|Here is (?:a summary of changes in )?the user's editor context|This is the Gemini CLI\. We are setting up)/;
const REFERENCES = /^\s*--- Content from referenced files ---/;
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([^]*)\n<\/user_input>/;

/** Content is a string, a part, or a list of either. */
export function partsOf(content: unknown): Json[] {
  return [content ?? []].flat().map((part: unknown) => (typeof part === 'string' ? { text: part } : obj(part)));
}

export function textIn(content: unknown): string {
  return textsIn(content).join('');
}

/** What a person typed, without the files, prompts and hook output that Gemini CLI adds. Empty if nothing. */
export function typedIn({ type, content, displayContent }: Json): string {
  const texts = type === 'user' ? textsIn(content) : [];
  const hints = texts.flatMap((text) => STEERING.exec(text)?.[1] ?? []);
  if (hints.length > 0) return hints.join('\n');
  const parts = partsOf(content);
  if (type !== 'user' || parts.some((part) => 'functionResponse' in part)) return '';
  const end = texts.findIndex((text) => REFERENCES.test(text));
  const own = texts.slice(0, end < 0 ? undefined : end).filter((text) => !FROM_THE_HOST.test(text));
  const shown = textIn(displayContent);
  // When it prods the model on, it shows the request that began the turn once more.
  if (own.length === 0 || (shown && own.join('') === 'Please continue.')) return '';
  const words = shown || own.join('');
  return words.trim() ? words : '';
}

/** Whether a text is a summary and nothing else. */
export function isSnapshot(text: string): boolean {
  return (
    /^\s*(?:```\w*\s*)?<(?:scratchpad|state_snapshot)>/.test(text) && /<\/state_snapshot>\s*(?:```\s*)?$/.test(text)
  );
}

/** The reply that Gemini CLI puts after a summary. One that a model gave names the model. */
export function isAcknowledgement({ type, content, model }: Json): boolean {
  return type === 'gemini' && str(model) === undefined && textIn(content) === ACKNOWLEDGEMENT;
}

function textsIn(content: unknown): string[] {
  return strings(partsOf(content).map((part) => (part.thought ? undefined : part.text)));
}
