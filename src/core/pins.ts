/** How pins are described, by the command line, the MCP tools and the browser alike. */
import { formatAgo } from './labels.js';
import type { PinAuthor } from './records.js';

/** One of a project's live pins. */
export interface LivePin {
  ref: string;
  text: string;
  by: PinAuthor;
  at: string | null;
  /** The ref of the record that it was taken from. */
  source?: string;
}

/** Whose a pin is, and whether it still holds. */
export interface PinInfo extends Pick<LivePin, 'by' | 'source'> {
  status: 'live' | 'replaced' | 'removed';
  endedAt?: string | null;
  /** For a replaced pin: the live pin that now stands in its place, if one does. */
  current?: Pick<LivePin, 'ref' | 'text' | 'by'>;
}

/** Something that the user has said in several threads. */
export interface Suggestion {
  /** The user's own words, from the first source. */
  text: string;
  /** The number of threads in which it was said. */
  threads: number;
  /** One message of each of those threads, with the sentence that says it. */
  sources: { ref: string; host: string; thread: string; at: string | null; text: string }[];
}

export const AUTHOR_LABELS = { user: 'user', agent: "agent's note" };

/** The word that stands in place of a pin's kind. */
export function pinLabel({ by, status }: PinInfo): string {
  if (status !== 'live') return `${status} pin`;
  return by === 'user' ? 'pinned' : AUTHOR_LABELS.agent;
}

/** Says that a pin no longer holds, and what does. Undefined for a live pin, or no pin. */
export function describePinEnd(pin: PinInfo | undefined): string | undefined {
  if (!pin || pin.status === 'live') return undefined;
  const { status, endedAt = null, current } = pin;
  const now = current ? ` Now: "${current.text}" (${AUTHOR_LABELS[current.by]}, ${current.ref})` : '';
  return `No longer holds: ${status} ${formatAgo(endedAt)}.${now}`;
}
