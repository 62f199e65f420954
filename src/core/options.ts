import { UsageError } from './errors.js';
import { parseTimeOrAge } from './time.js';

export interface ThreadOption {
  /** A thread's id, or a unique start or end of it. */
  thread?: string;
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** The time that an option gives, as a date or as an age. */
export function timeFrom(flag: string, text: string): number {
  const time = parseTimeOrAge(text, Date.now());
  if (time !== null) return Math.round(time);
  throw new UsageError(
    `${flag} "${text}" is not a time, or is ambiguous. Write it like 2026-08-19T10:00:00Z, 2026-08-19 or 2d.`,
  );
}

/** Checks a count or a budget that a caller gave. */
export function positive(name: string, value: number): number {
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new UsageError(`The ${name} must be a whole number above 0, not ${value}.`);
}
