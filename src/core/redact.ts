import { COMMAND_RULES } from './secrets/commands.js';
import { ISSUED_RULES } from './secrets/issued.js';
import { findKnown } from './secrets/known.js';
import { findNamed } from './secrets/named.js';
import { PLACE_RULES } from './secrets/places.js';
import { findPrivateKeys } from './secrets/private-keys.js';
import { compileRules } from './secrets/rule.js';
import type { Span } from './secrets/span.js';
import { findBesideHost, findRandomVariables } from './secrets/unnamed.js';

export const MASK = '[secret]';
/** Shorter text cannot hold a secret and its name. Skipping it saves compiling the patterns, which is slow. */
const MIN_TEXT_LENGTH = 8;

const FINDERS = [
  findPrivateKeys,
  compileRules([...ISSUED_RULES, ...COMMAND_RULES, ...PLACE_RULES]),
  findNamed,
  findRandomVariables,
  findBesideHost,
];
const MASK_FINDERS = [...FINDERS, findKnown];

/** Replaces credentials by `[secret]`. The result is never longer, so a budget met before masking still holds. */
export function maskSecrets(text: string): string {
  return maskSpans(text, findSpans(text, MASK_FINDERS));
}

/** Masks the lines as one text, since a secret's name may be on another line. Returns as many lines as it got. */
export function maskLines(lines: string[]): string[] {
  const text = lines.join('\n');
  const pieces = findPieces(text, MASK_FINDERS);
  return pieces.length === 0 ? lines : maskSpans(text, pieces).split('\n');
}

/** The strings that this text itself shows to be secrets. Each line of a private key is a separate string. */
export function findSecrets(text: string): string[] {
  return findPieces(text, FINDERS).map(({ start, end }) => text.slice(start, end));
}

function findSpans(text: string, finders: typeof FINDERS): Span[] {
  if (text.length < MIN_TEXT_LENGTH) return [];
  return finders.flatMap((find) => find(text)).sort(byPosition);
}

function findPieces(text: string, finders: typeof FINDERS): Span[] {
  return findSpans(text, finders)
    .flatMap((span) => span.pieces ?? span)
    .sort(byPosition);
}

function byPosition(a: Span, b: Span): number {
  return a.start - b.start || b.end - a.end;
}

/** Spans that overlap get one mask. */
function maskSpans(text: string, spans: Span[]): string {
  let masked = '';
  let done = 0;
  for (const { start, end } of spans) {
    if (start >= done)
      masked += text.slice(done, start) + (end - start >= MASK.length ? MASK : '***'.slice(0, end - start));
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}
