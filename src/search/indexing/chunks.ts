import { displayable } from '../../core/frame.js';
import type { CommandRecord, MemoryRecord } from '../../core/records.js';
import { textOf } from '../../evidence/outcome.js';
import { headlineOf } from '../../filters/excerpt.js';
import { filterOutput } from '../../filters/filter.js';
import { sampleOf } from '../../filters/sample.js';
import type { Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { codesInWords, outcomeInWords, plainWords, topicWords } from './expansion.js';
import { searchableOf, type Searchable } from './searchable.js';

/** Raise this when the same record would give other chunks, so that stored vectors are made again. */
export const CHUNKER_VERSION = 2;

const CHUNK_CHARACTERS = 500;
const GIST_TOKENS = 500;
/** In characters. A gist this short is its own topic. */
const SHORT_GIST = 120;
const MOST_CHUNKS: Record<Exclude<MemoryRecord['type'], 'command'>, number> = { state: 40, message: 12, note: 8 };

export function searchableIn(store: Store, stored: Stored): Searchable {
  const original = stored.record.type === 'state' ? '' : textOf(store, stored);
  return searchableOf(stored.record, original, stored.failed) ?? { head: '', body: '' };
}

/** The pieces of a record that each get a vector. */
export function chunksOf({ record, failed }: Stored, { head, body }: Searchable): string[] {
  if (record.type === 'command') return commandChunks(record, failed, { head, body });
  const asked = record.type === 'message' && record.context ? `${record.context.text}\n` : '';
  const prose = record.type === 'state' ? body.replace(/^[ \t]*```[^]*?```/gm, '') : body;
  const chunks = pack(`${displayable(asked)}${head}\n${prose}`);
  const most = MOST_CHUNKS[record.type];
  // A long message says what it wants at its start or its end.
  return chunks.length <= most ? chunks : [...chunks.slice(0, most - 2), ...chunks.slice(-2)];
}

/** Lines, and for a long line its sentences or failing that its stretches, none longer than `limit`. */
export function piecesOf(text: string, limit: number): string[] {
  const stretches = new RegExp(`\\S[^]{0,${Math.floor(limit) - 1}}(?=\\s|$)|[^]{1,${Math.floor(limit)}}`, 'gu');
  return text
    .split('\n')
    .flatMap((line) => (line.length <= limit ? line : line.split(/(?<=[.!?] |。)/)))
    .flatMap((piece) => (piece.length <= limit ? piece : (piece.match(stretches) ?? [])))
    .map((piece) => piece.trim())
    .filter(Boolean);
}

/**
 * The model gets more from a command's plain words than from its output as printed. One chunk has the gist, one what
 * the command was about, and the others what went wrong.
 */
function commandChunks(record: CommandRecord, failed: boolean, { head, body }: Searchable): string[] {
  const { text, failures } = filterOutput(sampleOf(body), {
    command: head,
    exitCode: record.exitCode,
    budget: GIST_TOKENS,
  });
  const gist = `${head.slice(0, 200)}\n${text}`;
  const causes = failed ? [headlineOf(body), ...failures.slice(0, 2)] : [];
  const outcome = outcomeInWords(record, failed);
  const words = plainWords(gist, 70);
  const topic = words.length > SHORT_GIST ? topicWords(gist, 15) : '';
  const chunks = [...[topic, ...causes.map((cause) => plainWords(cause, 30))].filter(Boolean), words].map(
    (each) => `${outcome}: ${each}`,
  );
  return [...new Set([...chunks, failed ? codesInWords(record, text) : ''].filter(Boolean))];
}

function pack(text: string): string[] {
  const chunks: string[] = [];
  for (const piece of piecesOf(text, CHUNK_CHARACTERS)) {
    const last = chunks.at(-1);
    if (last !== undefined && last.length + piece.length < CHUNK_CHARACTERS)
      chunks[chunks.length - 1] = `${last}\n${piece}`;
    else chunks.push(piece);
  }
  return chunks;
}
