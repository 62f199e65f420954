import { errorMessage } from '../core/errors.js';
import { findClosingQuote, isObject, isTooDeep, TOO_DEEP, tryParse, type Json } from '../core/json.js';

export interface ParsedLine {
  values: Json[];
  /** Why some or all of the line could not be read. */
  problem?: string;
}

const MAX_SALVAGE_ATTEMPTS = 30;
/** A line holds several records when the line breaks between them were lost. */
const MAX_RECORDS_PER_LINE = 100_000;

/** Parses one line of JSON Lines, and recovers what it can from a line damaged by a crash or by concurrent writers. */
export function parseLine(line: string): ParsedLine {
  if (isTooDeep(line)) return { values: [], problem: `the record is ${TOO_DEEP}` };
  try {
    const value: unknown = JSON.parse(line);
    return isObject(value) ? { values: [value] } : { values: [], problem: 'not a JSON object' };
  } catch (error) {
    // trim() also takes a BOM. A crash can leave a run of NULs; single ones between letters are UTF-16.
    const text = line.replace(/\0{2,}|^\0|\0$/g, '').trim();
    const values: Json[] = [];
    let end = 0;
    for (const span of findObjectSpans(text)) {
      const value = text.slice(end, span.start).trim() ? undefined : tryParse(text.slice(span.start, span.end));
      if (!isObject(value) || values.length === MAX_RECORDS_PER_LINE) break;
      values.push(value);
      end = span.end;
    }
    if (end === text.length) return { values };
    // The parser's message can quote the line, which may hold anything.
    const cause = /^(?:Unterminated string|Unexpected end)/.test(errorMessage(error)) ? 'cut short' : 'not valid JSON';
    const mistake = cause === 'cut short' ? undefined : describeJsonMistake(text.slice(end, end + 100_000));
    const problem = `the record is ${cause}${mistake ? `: ${mistake}` : ''}`;
    return { values: [...values, ...findTrailingRecord(text.slice(end))], problem };
  }
}

/** Describes a common JSON syntax mistake in `text`, if it has one. */
export function describeJsonMistake(text: string): string | undefined {
  if (/^(?:\/\/|#|```)/.test(text)) return 'it is a comment or a code fence';
  const bare = text.replace(/"(?:[^"\\]|\\.)*"?/g, '""');
  if (/:\s*-?(?:NaN|Infinity)\b/.test(bare)) return 'JSON has no NaN or Infinity; write null';
  if (/[{[,:]\s*['‘“]/.test(bare)) return 'strings need straight double quotes';
  return /,\s*(?:[}\]]|$)/.test(bare) ? 'it has a comma too many' : undefined;
}

/** Where the outermost `{...}` of `text` start and end. */
function* findObjectSpans(text: string): Generator<{ start: number; end: number }> {
  let depth = 0;
  let start = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = findClosingQuote(text, index);
    else if (character === '{' && depth++ === 0) start = index;
    else if (character === '}' && depth > 0 && --depth === 0) yield { start, end: index + 1 };
  }
}

/** Finds a complete record that was appended to a truncated one. */
function findTrailingRecord(text: string): Json[] {
  let attempts = MAX_SALVAGE_ATTEMPTS;
  for (const { index } of text.matchAll(/\{"(?:timestamp|parentUuid|uuid|type)":/g)) {
    const value = tryParse(text.slice(index));
    if (isObject(value)) return [value];
    if (--attempts === 0) break;
  }
  return [];
}
