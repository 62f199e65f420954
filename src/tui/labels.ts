import type { BreakInfo } from '../briefing/losses-wording.js';
import { formatAge } from '../core/labels.js';
import type { Freshness } from '../evidence/freshness.js';
import { styled, type Line, type Span, type Style } from './text.js';

const KIND_STYLES: Record<string, Style> = {
  user: 'cyan',
  tried: 'yellow',
  failing: 'red',
  error: 'red',
  failed: 'red',
};
const FRESHNESS_STYLES: Record<Freshness['verdict'], Style> = {
  fresh: 'green',
  suspect: 'yellow',
  stale: 'yellow',
  superseded: 'yellow',
  unknown: 'dim',
};

/** The kind of an item or a record, as a column. */
export function kindLabel(kind: string): Span {
  return styled(KIND_STYLES[kind] ?? 'dim', `${(kind === 'assistant' ? 'agent' : kind).padEnd(7)} `);
}

export function breakLabel({ kind, repairedBy }: BreakInfo): Span {
  if (repairedBy) return styled('green', 'FIXED');
  return kind === 'drift' ? styled('yellow', 'DRIFT') : styled('red', 'LOST ');
}

export function freshnessLine({ verdict, reason }: Freshness): Line {
  return [styled(FRESHNESS_STYLES[verdict], verdict), styled('dim', `: ${reason}`)];
}

export function ageLabel(at: string | null): string {
  return (at === null ? '-' : formatAge(at)).padStart(4);
}
