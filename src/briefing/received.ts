import type { StateRecord } from '../core/records.js';
import type { ShownPin } from './pin-rows.js';

/** The label of the parts in which a clone's state keeps what a handoff told it, and the headings inside them. */
export const HANDOFF_LABEL = 'handoff';
export const HANDOFF_HEADINGS = {
  earlierMessages: "The sender's user wrote",
  laterMessages: "The sender's user wrote last",
  userPins: "The sender's user pinned",
  agentPins: "The sender's agent noted",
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
  pins: ShownPin[];
}

/** Formats a text as one list item. Its further lines are indented, so that none can be mistaken for a heading. */
export function handoffItem(text: string): string {
  return `- ${text.trim().replace(/\n+/g, '\n  ')}`;
}

/** A pin keeps its id, so that it is not shown once this store knows that it ended. */
export function pinItem({ id, text }: Pick<ShownPin, 'id' | 'text'>): string {
  return handoffItem(`${text} [${id}]`);
}

/** Reads the handoff in a clone's state. Of several, it takes the last purpose and plan, and all messages and pins. */
export function readReceived(state: StateRecord | undefined): Received | undefined {
  const parts = (state?.merge?.parts ?? []).flatMap((part) =>
    part.kind === 'text' && part.label === HANDOFF_LABEL ? [part] : [],
  );
  const from = parts.at(-1)?.from;
  if (from === undefined) return undefined;
  const last = parts.filter((part) => part.from === from);
  const { earlierMessages, laterMessages, purpose, plan, userPins, agentPins } = HANDOFF_HEADINGS;
  const readPins = (heading: string, by: ShownPin['by']): ShownPin[] =>
    parts
      .flatMap(({ text }) => readItems(text, [heading]))
      .flatMap((item) => {
        const [, text, id] = /^([^]*) \[([0-9a-f]{32})\]$/.exec(item) ?? [];
        return text && id ? [{ id, at: null, text, by, received: true }] : [];
      });
  const pins = [...readPins(userPins, 'user'), ...readPins(agentPins, 'agent')];
  return {
    from,
    purpose: last.flatMap(({ text }) => readItems(text, [purpose])).at(-1),
    plan: last.flatMap(({ text }) => readItems(text, [plan])).at(-1),
    messages: parts.flatMap(({ text }) => readItems(text, [earlierMessages, laterMessages])),
    pins: [...new Map(pins.map((pin) => [pin.id, pin])).values()],
  };
}

function readItems(text: string, headings: string[]): string[] {
  return text
    .split(/^## /m)
    .filter((section) => headings.includes(section.slice(0, section.indexOf('\n'))))
    .flatMap((section) => section.match(/^- .*(?:\n {2}.*)*/gm) ?? [])
    .map((item) => item.slice(2).replaceAll('\n  ', '\n'));
}
