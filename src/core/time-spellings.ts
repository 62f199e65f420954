import { DateTime, type TokenParser } from 'luxon';

/** In Luxon's tokens. A text that two of them read differently, such as 01/02/2026, is ambiguous. */
const DATE_FORMATS = [
  ...['yyyy-M-d', 'yyyy/M/d', 'yyyy.M.d', 'yyyyMMdd', 'yyyy-MM', 'yyyy/MM'],
  ...['d.M.yyyy', 'd/M/yyyy', 'M/d/yyyy', 'd-M-yyyy', 'M-d-yyyy'],
  ...['d MMM yyyy', 'MMM d yyyy', 'yyyy MMM d', 'MMM yyyy'].flatMap((format) => [format, format.replace('M', 'MM')]),
  ...['d-MMM-yyyy', 'd/MMM/yyyy', 'yyyy-MMM-d', 'MMM-d-yyyy', 'MMM/d/yyyy'],
];
/** Times of day are parsed on 1 January 1970, so the result is the time since midnight. */
const CLOCK_FORMATS = ['H:mm', 'H:mm:ss', 'H:mm:ss.u', 'ha', 'h:mma', 'h:mm:ssa', 'h:mm:ss.ua'].map(
  (format) => `yyyy ${format}`,
);
/** Other abbreviations have several meanings. These are the ones that mail headers define. */
const ZONE_HOURS = { EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7 };

const ISO_WITH_CLOCK = /^(\d{4}-\d\d-\d\d|\d{8})[T ]?(\d{4}(?:\d\d)?(?:[.,]\d+)?(?:Z|[+-][\d:]+)?)$/;
const CLOCK = /(?:^|[ T]|(?<=\d{4}):)(\d\d?(?::\d\d){1,2}(?:[.,]\d+)?(?: ?[AP]M)?|\d\d? ?[AP]M)/;
const ZONE = / ?(?:(?:UTC|GMT)?([+-]\d\d?):?(\d\d)?(?: UTC)?|Z|UTC|GMT|([ECMP][SD]T))(?= |$)/;
/** Removed before parsing: weekdays, ordinal suffixes, a zone's long name in brackets, "at", "of" and commas. */
const NOISE =
  /^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?|(?<=\d)(?:ST|ND|RD|TH)\b|\(.*\)$|\b(?:AT|OF)\b|(?<!\d\d:\d\d|T\d{6}),|,(?!\d)/g;
const MAX_LENGTH = 100;

const OPTIONS = { zone: 'utc', locale: 'en-US' };
const parsers = new Map<string, TokenParser>();

/** Null if the text is not a time, or is ambiguous. A month with no day means its first. */
export function parseSpelledTime(given: string): number | null {
  if (given.length > MAX_LENGTH) return null;
  const text = given
    .toUpperCase()
    .replace(NOISE, ' ')
    .replace(/(?<=[A-Z])\.|(?<=\bSEP)T\b\.?|\.(?= [A-Z])/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  if (ISO_WITH_CLOCK.test(text)) {
    const time = DateTime.fromISO(text.replace(ISO_WITH_CLOCK, '$1T$2'), OPTIONS);
    return time.isValid ? time.toMillis() : null;
  }
  // The clock may stand inside the date, as in "Aug 19 10:00:00 UTC 2026", and the zone comes after it.
  const clock = CLOCK.exec(text);
  const start = clock?.index ?? text.search(/(?:Z|UTC|GMT|[+-]\d\d:\d\d)?$/);
  const [before, after] = [text.slice(0, start), text.slice(start + (clock?.[0].length ?? 0))];
  const day = readFormats(`${before} ${after.replace(ZONE, '')}`.replace(/ +/g, ' ').trim(), DATE_FORMATS);
  const time = readFormats(`1970 ${clock?.[1]?.replace(' ', '').replace(',', '.') ?? '0:00'}`, CLOCK_FORMATS);
  const offset = readOffset(after);
  if (!day || !time || offset === undefined) return null;
  return day.toMillis() + time.toMillis() - offset * 60_000;
}

/** Parses `text` with every format. Undefined if none matches, or if those that match disagree. */
function readFormats(text: string, formats: string[]): DateTime | undefined {
  const [first, ...others] = formats
    .map((format) => {
      const parser = parsers.get(format) ?? DateTime.buildFormatParser(format, OPTIONS);
      parsers.set(format, parser);
      return DateTime.fromFormatParser(text, parser, OPTIONS);
    })
    .filter((reading) => reading.isValid);
  return first && others.every((other) => other.equals(first)) ? first : undefined;
}

/** In minutes east of UTC. Undefined for an offset that no zone has. */
function readOffset(text: string): number | undefined {
  const [, hours = '0', minutes = '0', name] = ZONE.exec(text) ?? [];
  if (name) return ZONE_HOURS[name as keyof typeof ZONE_HOURS] * 60;
  if (Math.abs(Number(hours)) > 14 || Number(minutes) > 59) return undefined;
  return Number(hours) * 60 + (hours.startsWith('-') ? -1 : 1) * Number(minutes);
}
