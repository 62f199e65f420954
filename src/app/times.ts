import { UsageError } from '../core/errors.js';
import { parseTimeOrAge } from '../core/time.js';

/** The time that an option gives, as a date or as an age. */
export function timeFrom(flag: string, text: string): number {
  const time = parseTimeOrAge(text, Date.now());
  if (time !== null) return Math.round(time);
  throw new UsageError(
    `${flag} "${text}" is not a time, or is ambiguous. Write it like 2026-08-19T10:00:00Z, 2026-08-19 or 2d.`,
  );
}
