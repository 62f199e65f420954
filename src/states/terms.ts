import { listStopWords, stem } from '../core/words.js';

const STOP_WORDS = listStopWords('here just ok okay please');
const UNSPACED = '\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af';
const WORD = new RegExp(`[${UNSPACED}]+|[\\w\\u00c0-\\u1fff]+`, 'g');
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`);
const SPAN = /`([^`\n]{2,120})`/g;
const QUOTED = /"([^"\n]{3,60})"/g;
const TOKEN = /[\w./@-]+/g;
const NAME_SHAPE = /[a-z][A-Z]|[A-Za-z\d]_[A-Za-z\d]|^[A-Z]{2,}-\w|^--\w/;
const PATH_SHAPE = /\w\w\.[a-z]\w{0,4}$|\/[\w.-]+\//;

/** The words of a text in order, stemmed, in lower case and without stop words. CJK text gives pairs of characters. */
export function extractWords(text: string): string[] {
  const words: string[] = [];
  for (const word of text.toLowerCase().match(WORD) ?? []) {
    if (word.charCodeAt(0) > 0x3000 && IS_UNSPACED.test(word)) {
      for (let at = 0; at < Math.max(1, word.length - 1); at++) words.push(word.slice(at, at + 2));
    } else if (!STOP_WORDS.has(word)) {
      words.push(stem(word));
    }
  }
  return words;
}

/** Each word with the one after it. */
export function pairWords(words: string[]): string[] {
  return words.slice(1).map((word, at) => `${words[at]} ${word}`);
}

/** The strings in a text that must be kept exactly, since a reader could not guess them. */
export interface Anchors {
  /** Code spans and file paths, whole. */
  exact: string[];
  /** Identifiers and file names, inside code spans or not. */
  names: string[];
  /** Quoted strings and numbers. */
  values: string[];
}

export function findAnchors(text: string): Anchors {
  const anchors: Anchors = { exact: captures(text, SPAN), names: [], values: captures(text, QUOTED) };
  for (const found of text.match(TOKEN) ?? []) {
    if (found.length < 2 || found.length > 200 || /^[A-Za-z][a-z]*\.?$/.test(found)) continue;
    const token = found.replace(/[.-]{1,3}$/, '');
    if (PATH_SHAPE.test(token) && !/[A-Z]\w*$/.test(token.slice(token.lastIndexOf('.')))) {
      if (token.includes('/')) anchors.exact.push(token);
      anchors.names.push(token.slice(token.lastIndexOf('/') + 1));
    } else if (NAME_SHAPE.test(token)) {
      anchors.names.push(...token.split(/[./]/).filter((part) => NAME_SHAPE.test(part)));
    } else if (/\d/.test(token)) {
      anchors.values.push(token);
    }
  }
  return anchors;
}

/** Removes case, emphasis, spacing and the last full stop, so that texts can be compared. */
export function normalizeText(text: string): string {
  return text
    .toLowerCase()
    .replace(/\*\*|`/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '');
}

function captures(text: string, pattern: RegExp): string[] {
  return (text.match(pattern) ?? []).map((match) => match.slice(1, -1));
}
