const BOUNDARY = /[`"“”()]|[.!?]\*{0,2} +(?=[\p{Lu}`*])|[。！？]/gu;
const ABBREVIATION = /\b(?:e\.g|i\.e|vs|etc|cf|\d{1,2})$|\.$/;
/** A sentence that starts like this refers to the previous one, so the two stay together. */
const REFERS_BACK =
  /^\*{0,2}(?:This (?!session|conversation)|(?:That|These|Those|It|They|But|So|However|Then|Instead)\b)/;
const MAX_CHARACTERS = 900;

/** Splits prose into sentences that can be read alone: never inside quotes, brackets, a code span or a word. */
export function splitProse(text: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  let inCode = false;
  let inQuote = false;
  let brackets = 0;
  for (const { 0: mark, index } of text.matchAll(BOUNDARY)) {
    if (mark === '`') inCode = !inCode;
    else if (inCode) continue;
    else if ('"“”'.includes(mark)) inQuote = !inQuote;
    else if (mark === '(') brackets++;
    else if (mark === ')') brackets = Math.max(0, brackets - 1);
    else if (!inQuote && !brackets && !ABBREVIATION.test(text.slice(Math.max(0, index - 5), index))) {
      const end = index + mark.length;
      if (REFERS_BACK.test(text.slice(end, end + 20))) continue;
      sentences.push(text.slice(start, end).trim());
      start = end;
    }
  }
  sentences.push(text.slice(start).trim());
  return sentences.flatMap(splitLongSentence).filter(Boolean);
}

/** Splits a very long sentence at spaces, so that part of it can fit a budget. */
function splitLongSentence(sentence: string): string[] {
  const chunks: string[] = [];
  let start = 0;
  while (sentence.length - start > MAX_CHARACTERS) {
    const window = sentence.slice(start, start + MAX_CHARACTERS);
    const backticks = window.split('`').length - 1;
    const before = window.lastIndexOf(' ', backticks % 2 ? window.lastIndexOf('`') : MAX_CHARACTERS);
    const end = before > 0 ? start + before : sentence.indexOf(' ', start + MAX_CHARACTERS);
    if (end < 0) break;
    chunks.push(sentence.slice(start, end).trim());
    start = end + 1;
  }
  return [...chunks, sentence.slice(start).trim()];
}
