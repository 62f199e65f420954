import { MASK } from './redact-value.js';

const HEADER = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
/** The end of a line, real or escaped, perhaps after the end of a string literal. */
const BREAK = /(?:\\r)?(?:\\n)?(?:["'][ ,+]{0,3})?(?:\s|\\[nrt]){0,60}/.source;
/** What `cat -n`, `grep -n`, a diff, a comment or a string literal puts before a line. */
const MARGIN = /(?:(?:[\w./-]{1,120}[:-])?\d{1,7}(?:[:→|\s-]|\\t))?[\s>#*|"'+-]{0,24}/.source;
const LINE = new RegExp(
  `${BREAK}${MARGIN}(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version): [\\w,. -]{1,80})`,
  'y',
);
const BLANK_LINE = new RegExp(`${BREAK}${MARGIN}(?=\\r?\\n|\\\\n)`, 'y');
const SHORT_LINE = new RegExp(`${BREAK}${MARGIN}[A-Za-z0-9+/=]{1,15}(?=["'\\s\\\\])`, 'y');
const FOOTER = new RegExp(`${BREAK}${MARGIN}-----END`, 'y');

/** Masks the body of each private key, even when its end was cut off. */
export function maskPrivateKeys(text: string): string {
  if (!text.includes('PRIVATE KEY')) return text;
  let masked = '';
  let done = 0;
  for (const { 0: header, index } of text.matchAll(HEADER)) {
    const start = index + header.length;
    const end = index < done ? start : endOfBody(text, start);
    if (end === start) continue;
    masked += text.slice(done, start) + MASK;
    done = end;
  }
  return masked + text.slice(done);
}

function endOfBody(text: string, start: number): number {
  const after = (pattern: RegExp, at: number | undefined): number | undefined => {
    if (at === undefined) return undefined;
    pattern.lastIndex = at;
    return pattern.test(text) ? pattern.lastIndex : undefined;
  };
  let end = start;
  for (;;) {
    // A short line may be any word, unless the key plainly goes on or ends after it. A diff has two: old and new.
    const short = end > start ? after(SHORT_LINE, end) : undefined;
    const next = after(LINE, end) ?? after(LINE, after(BLANK_LINE, end)) ?? after(LINE, short);
    if (next === undefined) return [short, after(SHORT_LINE, short)].find((at) => after(FOOTER, at)) ?? end;
    end = next;
  }
}
