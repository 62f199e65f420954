import { sanitize } from '../../core/frame.js';
import type { CommandRecord, MemoryRecord } from '../../core/records.js';
import { readOriginalText } from '../../evidence/command-output.js';
import { findHeadline } from '../../filters/excerpt.js';
import { filterOutput } from '../../filters/filter.js';
import { sampleOutput } from '../../filters/sample.js';
import type { Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { describeCodes, describeOutcome, plainWords, topicWords } from './expansion.js';
import { extractSearchable, type Searchable } from './searchable.js';

/** Raise this when the same record would give other chunks, so that stored vectors are made again. */
export const CHUNKER_VERSION = 2;

const CHUNK_CHARACTERS = 500;
const FILTERED_TOKENS = 500;
/** A filtered output of up to this many characters gets no separate topic chunk. */
const SHORT_OUTPUT = 120;
const MAX_CHUNKS: Record<Exclude<MemoryRecord['type'], 'command'>, number> = { state: 40, message: 12, note: 8 };

export function readSearchable(store: Store, stored: Stored): Searchable {
  const original = stored.record.type === 'state' ? '' : readOriginalText(store, stored);
  return extractSearchable(stored.record, original, stored.failed) ?? { head: '', body: '' };
}

/** Splits a record into the chunks that each get a vector. */
export function buildChunks({ record, failed }: Stored, { head, body }: Searchable): string[] {
  if (record.type === 'command') return commandChunks(record, failed, { head, body });
  const question = record.type === 'message' && record.context ? `${record.context.text}\n` : '';
  const prose = record.type === 'state' ? body.replace(/^[ \t]*```[^]*?```/gm, '') : body;
  const chunks = packChunks(`${sanitize(question)}${head}\n${prose}`);
  const most = MAX_CHUNKS[record.type];
  // A long message usually has its point at the start or the end.
  return chunks.length <= most ? chunks : [...chunks.slice(0, most - 2), ...chunks.slice(-2)];
}

/** Splits text into pieces of at most `limit` characters: by line, then by sentence, then at a space. */
export function splitPieces(text: string, limit: number): string[] {
  const stretches = new RegExp(`\\S[^]{0,${Math.floor(limit) - 1}}(?=\\s|$)|[^]{1,${Math.floor(limit)}}`, 'gu');
  return text
    .split('\n')
    .flatMap((line) => (line.length <= limit ? line : line.split(/(?<=[.!?] |。)/)))
    .flatMap((piece) => (piece.length <= limit ? piece : (piece.match(stretches) ?? [])))
    .map((piece) => piece.trim())
    .filter(Boolean);
}

/**
 * Embeds a command as plain words, which the model matches better than raw output. One chunk has the words of the
 * filtered output, one its most frequent words, and the others the causes of a failure.
 */
function commandChunks(record: CommandRecord, failed: boolean, { head, body }: Searchable): string[] {
  const { text, failures } = filterOutput(sampleOutput(body), {
    command: head,
    exitCode: record.exitCode,
    budget: FILTERED_TOKENS,
  });
  const filtered = `${head.slice(0, 200)}\n${text}`;
  const causes = failed ? [findHeadline(body), ...failures.slice(0, 2)] : [];
  const outcome = describeOutcome(record, failed);
  const words = plainWords(filtered, 70);
  const topic = words.length > SHORT_OUTPUT ? topicWords(filtered, 15) : '';
  const chunks = [...[topic, ...causes.map((cause) => plainWords(cause, 30))].filter(Boolean), words].map(
    (each) => `${outcome}: ${each}`,
  );
  return [...new Set([...chunks, failed ? describeCodes(record, text) : ''].filter(Boolean))];
}

function packChunks(text: string): string[] {
  const chunks: string[] = [];
  for (const piece of splitPieces(text, CHUNK_CHARACTERS)) {
    const last = chunks.at(-1);
    if (last !== undefined && last.length + piece.length < CHUNK_CHARACTERS)
      chunks[chunks.length - 1] = `${last}\n${piece}`;
    else chunks.push(piece);
  }
  return chunks;
}
