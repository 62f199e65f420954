/** Wording that the command line, the MCP tools and the browser share. */
import { age, ago } from './time.js';
import { size } from './tokens.js';

/** Lines of output. Empty and false entries are left out, so an optional line is `condition && text`. */
export type Lines = (string | false | null | undefined)[];

export const COVERAGE_LABELS = { all: '', head: 'covers only the start', tail: 'covers only the end' };

export function joinLines(lines: Lines, separator = '\n'): string {
  return lines.filter(Boolean).join(separator);
}

export function stateLabel({ number, ref }: { number: number | null; ref: string }): string {
  return number === null ? ref : `n${number}`;
}

export function commandLabel({ fixed, failed }: { fixed?: boolean; failed: boolean }): string {
  return fixed ? 'fixed' : failed ? 'failed' : 'ran';
}

export function formatAge(at: string | null): string {
  return age(at === null ? null : Date.parse(at), Date.now());
}

export function formatAgo(at: string | null): string {
  return ago(at === null ? null : Date.parse(at), Date.now());
}

/** Says why a state has no text to show. */
export function describeUnreadable(kind: string, bytes = 0): string {
  if (kind !== 'opaque') return 'Its content is missing.';
  return `Encrypted, ${size(bytes)}: only its provider's model can read it.`;
}

/** Says which states of a diff have no text to compare. */
export function describeUncompared(states: { number: number | null; ref: string; kind: string }[]): string {
  const unreadable = states.filter((state) => state.kind !== 'text').map(stateLabel);
  return `memoryctl cannot read ${unreadable.join(' or ')} (encrypted or missing), so their contents are not compared.`;
}

/** Ends a message that found no threads, since a move that memoryctl cannot recognise is one cause. */
export const LINK_ADVICE = 'If this project was in another folder: memoryctl link';
