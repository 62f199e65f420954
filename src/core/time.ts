import { parseSpelledTime } from './time-spellings.js';

const UNIT_MS: Record<string, number> = { s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7, w: 6.048e8 };
const UTC_TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/;
const EPOCH = /^(?!(?:19|20)\d{12}$)\d{9,}(?:\.\d+)?$/;

/**
 * Reads a time as people and programs write it: ISO 8601 and its looser spellings, month names, or seconds or
 * milliseconds since the epoch. A time with no zone is UTC. Null if it is not a time, or is ambiguous (01/02/2026).
 */
export function parseTime(value: unknown): number | null {
  if (typeof value === 'number') return parseEpoch(value);
  if (typeof value !== 'string') return null;
  const text = value.trim();
  if (EPOCH.test(text)) return parseEpoch(Number(text));
  if (!UTC_TIMESTAMP.test(text)) return parseSpelledTime(text);
  // Hosts write this form, so a hook never loads the date library. Date.parse turns 30 February into 2 March.
  const time = Date.parse(text);
  return new Date(time).getUTCDate() === Number(text.slice(8, 10)) ? time : parseSpelledTime(text);
}

/** A time, or an age such as `90m`, `2d` or `3 hours ago`. */
export function parseTimeOrAge(text: string, now: number): number | null {
  const age =
    /^(\d+(?:\.\d+)?) ?(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?)(?: ago)?$/.exec(
      text.trim().toLowerCase(),
    );
  const unit = UNIT_MS[age?.slice(2).find(Boolean) ?? ''];
  return age && unit ? now - Number(age[1]) * unit : parseTime(text);
}

export function iso(at: number | null): string | null {
  return at === null ? null : new Date(at).toISOString();
}

/** `2026-08-19 10:00 UTC`: for text that is stored, and so must not depend on the clock or the zone. */
export function formatUtc(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** `4m`, `3d`. */
export function age(at: number | null, now: number): string {
  if (at === null) return 'undated';
  const seconds = Math.max(0, Math.floor((now - at) / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** `4m ago`. */
export function ago(at: number | null, now: number): string {
  return at === null ? 'undated' : `${age(at, now)} ago`;
}

function parseEpoch(value: number): number | null {
  let time = value < 1e11 ? value * 1000 : value;
  while (time >= 1e14 && Number.isFinite(time)) time /= 1000;
  return time >= 0 && Number.isFinite(time) ? Math.round(time) : null;
}
