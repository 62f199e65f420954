import { ignoreErrors } from './errors.js';

/** Checked access to parsed JSON. A value of the wrong type reads as absent. */
export type Json = Record<string, unknown>;

/** `JSON.parse` takes any depth, but `JSON.stringify` and all else that walks the result runs out of stack. */
const MAX_DEPTH = 256;
export const TOO_DEEP = `nested deeper than the limit of ${MAX_DEPTH} levels`;

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function obj(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function str(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function int(value: unknown): number | undefined {
  return Number.isSafeInteger(value) ? (value as number) : undefined;
}

export function objects(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((each): each is string => typeof each === 'string') : [];
}

/** Message content, which is a string or a list of blocks, as text. */
export function extractText(content: unknown, separator = '\n'): string {
  return str(content) ?? strings(objects(content).map((block) => block.text)).join(separator);
}

/** Undefined for what is not JSON, or is nested too deep. */
export function tryParse(text: string | undefined): unknown {
  return text === undefined || isTooDeep(text) ? undefined : ignoreErrors((): unknown => JSON.parse(text));
}

/** Scans the text without parsing it, since parsing millions of brackets takes seconds and gigabytes. */
export function isTooDeep(text: string): boolean {
  let opened = 0;
  for (const bracket of '{[')
    for (let at = text.indexOf(bracket); at >= 0 && opened <= MAX_DEPTH; at = text.indexOf(bracket, at + 1)) opened++;
  if (opened <= MAX_DEPTH) return false;
  for (let at = 0, depth = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = findClosingQuote(text, at);
    else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > MAX_DEPTH) return true;
  }
  return false;
}

/** The index of the quote that closes the string at `start`, or the text's length. */
export function findClosingQuote(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === '\\') before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}
