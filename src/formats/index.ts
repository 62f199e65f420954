import { isUtf8 } from 'node:buffer';
import { parse, type ParseError } from 'jsonc-parser';
import { MemoryctlError } from '../core/errors.js';
import type { ImportEvent } from '../core/events.js';
import { isObject, isTooDeep, TOO_DEEP, type Json } from '../core/json.js';
import { isCompactionItem } from '../core/state.js';
import { readBytes, readChunks, readText } from '../io/chunks.js';
import { MAX_LINE_BYTES, readJsonLines, type JsonLine } from '../io/json-lines.js';
import { describeJsonMistake } from '../io/json-values.js';
import { describeParseError, findObjectLines, JSONC_OPTIONS, readOpening } from '../io/jsonc.js';
import { HAS_NULS } from '../io/text.js';
import { readBundle, startsLikeBundle } from './bundle/read.js';
import { bundleEvents } from './bundle/records.js';
import { BUNDLE_KIND } from './bundle/schema.js';
import { readExport } from './export.js';
import type { FileOptions } from './options.js';
import { isPlainRecord, NOT_UTF8, readPlainRecords } from './plain.js';
import { readCompactionItem, readSummary } from './single-state.js';

const SUPPORTED_FORMATS =
  'memoryctl reads agents\' transcripts, plain records (JSON Lines or an array, each with a "type" of ' +
  'message, command or state), bundles, text summaries, compaction items and codex-memoryctl exports.';

const GZIP_MAGIC = '1f8b';
/** JSON that was copied from a chat is often wrapped in a Markdown code fence. */
const CODE_FENCE = /^\s*```\w*(\s[^]*)```\s*$/;

export interface OpenedFile {
  events: Iterable<ImportEvent>;
  isPlainRecords?: boolean;
}

/** Detects the format of a file that is not a host's transcript. `head` is its first records, read as JSON Lines. */
export function openFile(file: string, head: Json[], options: FileOptions): OpenedFile {
  const records = (lines: Iterable<JsonLine>): OpenedFile => ({
    events: readPlainRecords(lines, options),
    isPlainRecords: true,
  });
  const bundle = (): OpenedFile => ({ events: bundleEvents(readBundle(file, options.name), options.root) });
  const unknown = (cause: string): MemoryctlError =>
    new MemoryctlError(`${options.name}: unknown format: ${cause}.`, { fix: SUPPORTED_FORMATS });
  if (readBytes(file, 0, 2).toString('hex') === GZIP_MAGIC)
    throw new MemoryctlError(`${options.name}: it is compressed with gzip. Unpack it with gunzip, and import that.`);
  if (startsLikeBundle(file)) return bundle();
  const [start] = readChunks(file);
  const isLines = head.some(isPlainRecord) && readOpening(new TextDecoder().decode(start)) !== 'array';
  if (isLines && head.length > 2) return records(readJsonLines(file));

  const text = readText(file, MAX_LINE_BYTES);
  if (text === null) throw unknown('it is not JSON Lines, and is over the limit of 64 MiB for other files');
  if (text.includes('\0') || (text.includes('\uFFFD') && !isUnicode(file))) {
    if (isLines) return records(readJsonLines(file));
    throw unknown(`it ${text.includes('\0') ? HAS_NULS : NOT_UTF8}`);
  }
  const json = text.replace(CODE_FENCE, '$1');
  const opening = readOpening(json);
  const { value, problem } = opening ? parseDocument(json) : {};
  const elements = [value].flat();
  const only = elements.length === 1 && isObject(elements[0]) ? elements[0] : undefined;
  if (only?.kind === BUNDLE_KIND) return bundle();
  if (only?.kind === 'codex.memory') return { events: readExport(only, options) };
  if (only && isCompactionItem(only)) return { events: readCompactionItem(only, options) };
  if (elements.some(isPlainRecord)) return records(numberElements(json, elements));
  if (isLines) return records(readJsonLines(file));
  if (problem && (head.length === 0 || opening === 'array')) throw new MemoryctlError(`${options.name}: ${problem}.`);
  if (opening) throw unknown(describeJson(only ?? head[0]));
  if (!text.trim()) throw unknown('the file is empty');
  if (/^\s*"encrypted_content": *"|^\s*\{.{0,200}"encrypted_content"/m.test(text))
    throw unknown('it holds a compaction item among other text; save the JSON alone');
  return { events: readSummary(text, options) };
}

function parseDocument(json: string): { value?: unknown; problem?: string } {
  if (isTooDeep(json)) return { problem: `the JSON is ${TOO_DEEP}` };
  const errors: ParseError[] = [];
  const value: unknown = parse(json, errors, JSONC_OPTIONS);
  const [error] = errors;
  if (!error) return { value };
  const { cause, line } = describeParseError(json, error);
  const mistake = describeJsonMistake(`:${json.slice(error.offset, error.offset + 12)}`) ?? cause;
  const where = error.offset >= json.trimEnd().length ? 'it is cut short' : `line ${line}: ${mistake}`;
  return { problem: `it starts like JSON but is not valid JSON: ${where}` };
}

function isUnicode(file: string): boolean {
  return isUtf8(Buffer.concat([...readChunks(file)]));
}

function describeJson(value: Json | undefined): string {
  if (!value) return 'it looks like JSON, but holds no complete record';
  const label = ['type', 'kind'].find((key) => typeof value[key] === 'string');
  return label
    ? `JSON with ${label} ${JSON.stringify(value[label])}`
    : `JSON with the keys ${Object.keys(value).slice(0, 5).join(', ')}`;
}

/** The elements of a JSON array, each with the line on which it starts. */
function* numberElements(json: string, values: unknown[]): Generator<JsonLine, void> {
  const lines = findObjectLines(json).values();
  let line = 1;
  for (const value of values) {
    if (isObject(value)) {
      line = lines.next().value ?? line;
      yield { type: 'value', line, value };
    } else yield { type: 'broken', line, reason: 'an element after this line is not a JSON object' };
  }
}
