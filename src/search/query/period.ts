/** A stretch of time in milliseconds: `from` is in it, and `until` is not. */
export interface Period {
  from: number;
  until: number;
  /** The words that named it, unless a record may well have the same. */
  words: string;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const MONTH = `(${MONTHS.join('|')}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\\b\\.?)`;
const DAY = '(\\d{1,2})(?:st|nd|rd|th)?\\b';
/** Only words of their own name a time: `date.today()` and `yesterday.log` are names. */
const alone = (pattern: string, flags = 'i'): RegExp =>
  new RegExp(`(?<![^\\s"'(])(?:${pattern})(?=(?:['’]s)?[?!.,:;"')]*(?:\\s|$))`, flags);
const SPELT = alone(`(?:(in|during) |${DAY} (?:of )?)?${MONTH}(?![a-z])(?:,? ${DAY})?(?:,? ?(\\d{4})\\b)?`, 'gi');
/** In days before today: where each begins, and how long it is. */
const RELATIVE: [RegExp, number, number][] = [
  [alone('today|this (?:morning|afternoon)'), 0, 1],
  [alone('yesterday|last night'), 1, 1],
  [alone('this week'), 6, 7],
  [alone('last week'), 13, 12],
];
/** What happened on a day is often told a little later. */
const DAYS_AFTER = 2;

/** The time that a question names, in local time. A date without a year is the last such date. */
export function periodIn(query: string, now: Date): Period | undefined {
  if (!/\d|\b(?:in|during|this|last|today|yesterday)\b/i.test(query)) return undefined;
  const days = (year: number, month: number, day: number, length: number, words = ''): Period => ({
    words,
    from: new Date(year, month, day).getTime(),
    until: new Date(year, month, day + length).getTime(),
  });
  const [, isoYear, isoMonth, isoDay] = /\b(\d{4})-(\d\d)-(\d\d)\b/.exec(query) ?? [];
  if (isoYear) return days(Number(isoYear), Number(isoMonth) - 1, Number(isoDay), 1 + DAYS_AFTER);
  for (const [words, preposition, before, name = '', after, given] of query.matchAll(SPELT)) {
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
