/** A range of times in milliseconds, including `from` and excluding `until`. */
export interface Period {
  from: number;
  until: number;
  /** The words to remove from the query. Empty for an ISO date, which records may contain as text. */
  words: string;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const MONTH = `(${MONTHS.join('|')}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\\b\\.?)`;
const DAY = '(\\d{1,2})(?:st|nd|rd|th)?\\b';
/** Matches whole words only, so that `date.today()` and `yesterday.log` are not times. */
const wholeWords = (pattern: string, flags = 'i'): RegExp =>
  new RegExp(`(?<![^\\s"'(])(?:${pattern})(?=(?:['’]s)?[?!.,:;"')]*(?:\\s|$))`, flags);
const WRITTEN_DATE = wholeWords(
  `(?:(in|during) |${DAY} (?:of )?)?${MONTH}(?![a-z])(?:,? ${DAY})?(?:,? ?(\\d{4})\\b)?`,
  'gi',
);
/** Each entry has a pattern, how many days before today the period starts, and its length in days. */
const RELATIVE: [RegExp, number, number][] = [
  [wholeWords('today|this (?:morning|afternoon)'), 0, 1],
  [wholeWords('yesterday|last night'), 1, 1],
  [wholeWords('this week'), 6, 7],
  [wholeWords('last week'), 13, 12],
];
/** A period is extended by this many days, since events are often mentioned a little later. */
const DAYS_AFTER = 2;

/** The time that a question names, in local time. A date without a year is the last such date. */
export function parsePeriod(query: string, now: Date): Period | undefined {
  if (!/\d|\b(?:in|during|this|last|today|yesterday)\b/i.test(query)) return undefined;
  const days = (year: number, month: number, day: number, length: number, words = ''): Period => ({
    words,
    from: new Date(year, month, day).getTime(),
    until: new Date(year, month, day + length).getTime(),
  });
  const [, isoYear, isoMonth, isoDay] = /\b(\d{4})-(\d\d)-(\d\d)\b/.exec(query) ?? [];
  if (isoYear) return days(Number(isoYear), Number(isoMonth) - 1, Number(isoDay), 1 + DAYS_AFTER);
  for (const [words, preposition, before, name = '', after, given] of query.matchAll(WRITTEN_DATE)) {
    const day = before ?? after;
    if (!preposition && !day && !given) continue; // "may" and "march" are verbs too
    const month = MONTHS.findIndex((each) => each.startsWith(name.slice(0, 3).toLowerCase()));
    const year = Number(
      given ?? now.getFullYear() - Number(new Date(now.getFullYear(), month, Number(day ?? 1)) > now),
    );
    return days(year, month, Number(day ?? 1), (day ? 1 : new Date(year, month + 1, 0).getDate()) + DAYS_AFTER, words);
  }
  for (const [pattern, back, length] of RELATIVE) {
    const words = pattern.exec(query)?.[0];
    if (words) return days(now.getFullYear(), now.getMonth(), now.getDate() - back, length, words);
  }
  return undefined;
}
