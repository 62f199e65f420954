import { sanitize } from '../core/frame.js';
import { splitSentences, type Sentence } from './sentences.js';

/** A record's text as it may be quoted. */
export interface Quotable {
  /** Masked, with relative paths, no blank lines, and no targets on links to files. */
  text: string;
  sentences(): Sentence[];
}

/** Sentences are chosen from this much of each end of a text, so that a pasted megabyte costs no more than a page. */
const SPLIT_CHARACTERS = 12_000;
const LINK_TO_FILE = /\[([^\]\n]{1,200})\]\((?!https?:)[^)\s]{1,500}\)/g;

/** Prepares the texts of one thread for quoting, each only once and only when it is needed. */
export class Quoter {
  readonly #prepared = new Map<string, Quotable>();
  readonly #prefixes: string[];

  /** `root` is the thread's folder. */
  constructor(root: string | null) {
    this.#prefixes = root && root.length > 1 ? [`${root}/`, `${root}\\`] : [];
  }

  relative(text: string): string {
    return this.#prefixes.reduce((result, prefix) => result.replaceAll(prefix, ''), text);
  }

  /** Masks the whole text first, so that an excerpt cannot expose part of a secret. */
  quote(source: string): Quotable {
    const known = this.#prepared.get(source);
    if (known) return known;
    const text = this.relative(sanitize(source).replace(LINK_TO_FILE, '$1'))
      .replace(/\n\s*\n/g, '\n')
      .trim();
    let sentences: Sentence[] | undefined;
    const split = (): Sentence[] => {
      sentences ??= splitSentences(keepEnds(text));
      return sentences;
    };
    const quotable = { text, sentences: split };
    this.#prepared.set(source, quotable);
    return quotable;
  }
}

function keepEnds(text: string): string {
  if (text.length <= 2 * SPLIT_CHARACTERS) return text;
  return `${text.slice(0, SPLIT_CHARACTERS)}…\n…${text.slice(-SPLIT_CHARACTERS)}`;
}
