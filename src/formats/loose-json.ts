import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { flawIn } from '../io/json-values.js';

/** Whether this is meant as JSON: an array of objects or an object, perhaps after comments. */
export function startsLikeJson(text: string): boolean {
  return /^\s*(?:(?:\/\/.*\n|\/\*(?:(?!\*\/)[^])*\*\/)\s*)*(?:\[\s*(?:\{|\/[/*])|\{\s*(?:"|\/[/*]))/.test(
    text.slice(0, 4000),
  );
}

/** JSON as people edit it, with comments and trailing commas. Where it is broken all the same, says how. */
export function parseLoosely(text: string): { value?: unknown; problem?: string } {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return { value };
  if (first.offset >= text.trimEnd().length) return { problem: 'it is cut short' };
  const line = text.slice(0, first.offset).split('\n').length;
  const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  return {
    problem: `line ${line}: ${flawIn(`:${text.slice(first.offset, first.offset + 12)}`) ?? words.toLowerCase()}`,
  };
}
