import type { StateRecord } from '../core/records.js';

/** The label of the parts in which a clone's state keeps what a handoff told it, and the headings inside them. */
export const HANDOFF_LABEL = 'handoff';
export const HANDOFF_HEADINGS = {
  earlierMessages: "The sender's user wrote",
  laterMessages: "The sender's user wrote last",
  plan: "The sender's plan",
  work: 'What the sender did last',
  failures: 'Errors at the handoff',
  purpose: 'Purpose of the handoff',
} as const;

/** What a thread was told by the handoff that it started from. */
export interface Received {
  /** The sender's name, such as `codex 7f3a91c2`. */
  from: string;
  purpose?: string;
  plan?: string;
  /** What the sender's user wrote, in order. */
  messages: string[];
}

/** Formats a text as one list item. Its further lines are indented, so that none can be mistaken for a heading. */
export function handoffItem(text: string): string {
  return `- ${text.trim().replace(/\n+/g, '\n  ')}`;
}

/** Reads the handoff in a clone's state. Of several, it takes the last purpose and plan, and all messages. */
export function readReceived(state: StateRecord | undefined): Received | undefined {
  const parts = (state?.merge?.parts ?? []).flatMap((part) =>
    part.kind === 'text' && part.label === HANDOFF_LABEL ? [part] : [],
  );
  const from = parts.at(-1)?.from;
  if (from === undefined) return undefined;
  const last = parts.filter((part) => part.from === from);
  const { earlierMessages, laterMessages, purpose, plan } = HANDOFF_HEADINGS;
  return {
    from,
    purpose: last.flatMap(({ text }) => readItems(text, [purpose])).at(-1),
    plan: last.flatMap(({ text }) => readItems(text, [plan])).at(-1),
    messages: parts.flatMap(({ text }) => readItems(text, [earlierMessages, laterMessages])),
  };
}

function readItems(text: string, headings: string[]): string[] {
  return text
    .split(/^## /m)
    .filter((section) => headings.includes(section.slice(0, section.indexOf('\n'))))
    .flatMap((section) => section.match(/^- .*(?:\n {2}.*)*/gm) ?? [])
    .map((item) => item.slice(2).replaceAll('\n  ', '\n'));
}
