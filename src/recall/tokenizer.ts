import fs from 'node:fs';
import { createRequire } from 'node:module';

/** A text's token ids, between the model's opening and closing tokens. */
export type Tokenizer = (text: string) => number[];

/** The parts of a tokenizer.json that say whether it is BERT's. */
interface Definition {
  normalizer?: { type: string; lowercase?: boolean; strip_accents?: boolean | null };
  pre_tokenizer?: { type: string };
  model: { type?: string; continuing_subword_prefix?: string; vocab: Record<string, number> };
}

interface Transformers {
  PreTrainedTokenizer: new (definition: unknown, config: object) => { encode(text: string): number[] };
}

const MOST_WORD_CHARACTERS = 100;
const PLAIN_ASCII = /^[ -~\t\r\n]*$/;
const ASCII_WORDS = /[a-z\d]+|[!-~]/g;
const SINGLE =
  '\\p{P}!-/:-@\\[-`{-~\\u3400-\\u4dbf\\u4e00-\\u9fff\\uf900-\\ufaff\\u{20000}-\\u{2ceaf}\\u{2f800}-\\u{2fa1f}';

/** Transformers.js takes longer to set up than a search takes, so BERT's tokenizer is done here. */
export function loadTokenizer(file: string): Tokenizer {
  const definition = JSON.parse(fs.readFileSync(file, 'utf8')) as Definition;
  if (!definition?.model?.vocab) throw new Error('its tokenizer.json has no vocabulary');
  if (isUncasedBert(definition)) return wordPiece(definition.model.vocab);
  const { PreTrainedTokenizer } = createRequire(import.meta.url)('#transformers') as Transformers;
  const tokenizer = new PreTrainedTokenizer(definition, {});
  return (text) => tokenizer.encode(text);
}

/**
 * For the default model, whose file is known. Most processes embed one query, and picking out the pieces that its
 * letters can spell takes a fraction of the time that parsing all 30,000 does.
 */
export function loadDefaultTokenizer(file: string): Tokenizer {
  let [used, whole] = [false, undefined as Tokenizer | undefined];
  return (text) => {
    if (used || !PLAIN_ASCII.test(text)) return (whole ??= loadTokenizer(file))(text);
    used = true;
    const letters = [...new Set(text.toLowerCase().match(/[a-z\d]/g))].join('');
    const entry = new RegExp(`"(?:(?:##)?[${letters}]+|\\\\?[!-~]|\\[[A-Z]{3}\\])": \\d+`, 'g');
    const json = fs.readFileSync(file, 'latin1');
    const entries = json.slice(json.indexOf('"vocab"')).match(entry) ?? [];
    return wordPiece(JSON.parse(`{${entries.join()}}`) as Record<string, number>)(text);
  };
}

function isUncasedBert({ normalizer, pre_tokenizer: splitter, model }: Definition): boolean {
  const lowers = normalizer?.type === 'BertNormalizer' && normalizer.lowercase && normalizer.strip_accents !== false;
  const pieces = model.type === 'WordPiece' && model.continuing_subword_prefix === '##' && '[CLS]' in model.vocab;
  return Boolean(lowers) && pieces && splitter?.type === 'BertPreTokenizer';
}

function wordPiece(vocabulary: Record<string, number>): Tokenizer {
  const idOf = (piece: string): number | undefined =>
    Object.hasOwn(vocabulary, piece) ? vocabulary[piece] : undefined;
  const [open = 0, close = 0, unknown = 0] = ['[CLS]', '[SEP]', '[UNK]'].map(idOf);
  /** The longest known piece, again and again. A word with a rest that fits none is unknown as a whole. */
  const piecesOf = (word: string): number[] => {
    if (word.length > MOST_WORD_CHARACTERS) return [unknown];
    const ids: number[] = [];
    for (let start = 0, end = word.length; start < word.length;) {
      const id = idOf((start > 0 ? '##' : '') + word.slice(start, end));
      if (id !== undefined) {
        ids.push(id);
        [start, end] = [end, word.length];
      } else if (--end === start) return [unknown];
    }
    return ids;
  };
  return (text) => [open, ...wordsOf(text).flatMap(piecesOf), close];
}

/** Lower case and without accents. A punctuation mark or a Chinese character is a word of its own. */
function wordsOf(text: string): string[] {
  if (PLAIN_ASCII.test(text)) return text.toLowerCase().match(ASCII_WORDS) ?? [];
  const plain = text
    .replace(/(?![\t\r\n])[\p{Cc}\p{Cf}\p{Co}\p{Cs}\ufffd]/gu, '')
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
  return plain.match(new RegExp(`[${SINGLE}]|[^\\s${SINGLE}]+`, 'gu')) ?? [];
}
