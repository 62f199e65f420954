const BOUNDARY = /[`"“”()]|[.!?]\*{0,2} +(?=[\p{Lu}`*])|[。！？]/gu;
const ABBREVIATION = /\b(?:e\.g|i\.e|vs|etc|cf|\d{1,2})$|\.$/;
/** A sentence that starts like this means nothing without the one before. */
const LEANS_BACK =
  /^\*{0,2}(?:This (?!session|conversation)|(?:That|These|Those|It|They|But|So|However|Then|Instead)\b)/;
const LONGEST = 900;

/** Splits prose where the halves can stand alone: never inside quotes, brackets, a code span or a word. */
export function sentencesOf(text: string): string[] {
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
      if (LEANS_BACK.test(text.slice(end, end + 20))) continue;
      sentences.push(text.slice(start, end).trim());
      start = end;
    }
  }
  sentences.push(text.slice(start).trim());
  return sentences.flatMap(inStretches).filter(Boolean);
}

/** Cuts an endless sentence at spaces, so that some of it can fit a budget. */
function inStretches(sentence: string): string[] {
  const stretches: string[] = [];
  let start = 0;
  while (sentence.length - start > LONGEST) {
    const window = sentence.slice(start, start + LONGEST);
    const backticks = window.split('`').length - 1;
    const before = window.lastIndexOf(' ', backticks % 2 ? window.lastIndexOf('`') : LONGEST);
    const end = before > 0 ? start + before : sentence.indexOf(' ', start + LONGEST);
    if (end < 0) break;
    stretches.push(sentence.slice(start, end).trim());
    start = end + 1;
  }
  return [...stretches, sentence.slice(start).trim()];
}
