import fs from 'node:fs';
import { createRequire } from 'node:module';

/** A text's token ids, between the model's opening and closing tokens. */
export type Tokenizer = (text: string) => number[];

interface Transformers {
  PreTrainedTokenizer: new (definition: unknown, config: object) => { encode(text: string): number[] };
}

const PLAIN_ASCII = /^[ -~\t\r\n]*$/;

export function loadTokenizer(file: string): Tokenizer {
  return parseTokenizer(fs.readFileSync(file, 'utf8'));
}

/**
 * A faster start for the default model. Most processes embed one query, and loading all 30,000 vocabulary entries takes
 * twice as long as starting Node. So the first text gets only the entries that its letters can spell.
 */
export function loadDefaultTokenizer(file: string): Tokenizer {
  let isFirst = true;
  let whole: Tokenizer | undefined;
  return (text) => {
    if (isFirst && PLAIN_ASCII.test(text)) {
      isFirst = false;
      return parseTokenizer(trimVocabulary(fs.readFileSync(file, 'latin1'), text))(text);
    }
    whole ??= loadTokenizer(file);
    return whole(text);
  };
}

/** Keeps the vocabulary entries that `text` can use. It relies on the vocabulary being last in the file. */
function trimVocabulary(json: string, text: string): string {
  const letters = [...new Set(text.toLowerCase().match(/[a-z\d]/g))].join('');
  const entry = new RegExp(`"(?:(?:##)?[${letters}]+|\\\\?[!-~]|\\[[A-Z]{3}\\])": \\d+`, 'g');
  const start = json.indexOf('"vocab"');
  return `${json.slice(0, start)}"vocab": {${json.slice(start).match(entry)?.join() ?? ''}}}}`;
}

/** Reads a tokenizer.json with the part of Transformers.js that the build bundles. */
function parseTokenizer(json: string): Tokenizer {
  const definition = JSON.parse(json) as { model?: { vocab?: unknown } } | null;
  if (!definition?.model?.vocab) throw new Error('its tokenizer.json has no vocabulary');
  const { PreTrainedTokenizer } = createRequire(import.meta.url)('#transformers') as Transformers;
  const tokenizer = new PreTrainedTokenizer(definition, {});
  return (text) => tokenizer.encode(text);
}
