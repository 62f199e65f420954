import { isUtf8 } from 'node:buffer';
import { MemoryctlError } from '../core/errors.js';
import type { ImportEvent } from '../core/events.js';
import { isObject, isTooDeep, TOO_DEEP, tryParse, type Json } from '../core/json.js';
import { isCompactionItem } from '../core/state.js';
import { readChunks, readText } from '../io/chunks.js';
import { MAX_LINE_BYTES, readJsonLines, type JsonLine } from '../io/json-lines.js';
import { objectSpans } from '../io/json-values.js';
import { readBundle, startsLikeBundle } from './bundle/read.js';
import { bundleEvents } from './bundle/records.js';
import { BUNDLE_KIND } from './bundle/schema.js';
import { readExport } from './export.js';
import { readCompactionItem, readSummary } from './lone-state.js';
import { parseLoosely, startsLikeJson } from './loose-json.js';
import type { FileOptions } from './options.js';
import { isPlainRecord, NOT_UTF8, readPlainRecords } from './plain.js';

const KNOWN =
  'memoryctl reads agents\' transcripts, plain records (JSON Lines or an array, each with a "type" of ' +
  'message, command or state), bundles, text summaries, compaction items and codex-memoryctl exports.';

export type FileFormat = 'records' | 'state' | 'summary' | 'bundle';

/** Tells by content what a file is that belongs to no host. `head` is its first records, read as JSON Lines. */
export function openFile(
  file: string,
  head: Json[],
  options: FileOptions,
): { format: FileFormat; events: Iterable<ImportEvent> } {
  const records = (lines: Iterable<JsonLine>): ReturnType<typeof openFile> => ({
    format: 'records',
    events: readPlainRecords(lines, options),
  });
  const bundle = (): ReturnType<typeof openFile> => ({
    format: 'bundle',
    events: bundleEvents(readBundle(file, options.name), options.root),
  });
  if (startsLikeBundle(file)) return bundle();
  if (head.length > 2 && head.some(isPlainRecord) && !startsArray(file)) return records(readJsonLines(file));

  const text = readText(file, MAX_LINE_BYTES);
  const unknown = (cause: string): MemoryctlError =>
    new MemoryctlError(`${options.name}: unknown format: ${cause}. ${KNOWN}`);
  if (text === null) throw unknown('it is not JSON Lines, and is over the limit of 64 MiB for other files');
  const json = text.trim().replace(/^```\w*\s([^]*)```$/, '$1');
  const isLines = head.some(isPlainRecord) && !/^(?:\s*\/\/.*\n)*\s*\[/.test(json.slice(0, 4000));
  const isDocument = !isLines && (startsLikeJson(json) || json.startsWith('[['));
  if (isDocument && isTooDeep(json)) throw new MemoryctlError(`${options.name}: the JSON is ${TOO_DEEP}.`);
  const garbled = text.includes('\uFFFD') && !isUnicode(file);
  if (garbled && isLines) return records(readJsonLines(file));
  if (garbled && !text.includes('\0')) throw unknown(`it ${NOT_UTF8}`);
  const strict = tryParse(json);
  const { value: parsed, problem } =
    strict === undefined && !isLines && startsLikeJson(json) ? parseLoosely(json) : { value: strict };
  const value: unknown = Array.isArray(parsed) && parsed.length === 1 ? parsed[0] : parsed;
  if (isObject(value) && value.kind === BUNDLE_KIND) return bundle();
  if (isObject(value) && value.kind === 'codex.memory') return { format: 'state', events: readExport(value, options) };
  if (isObject(value) && isCompactionItem(value))
    return { format: 'state', events: readCompactionItem(value, options) };
  if ([value].flat().some(isPlainRecord)) return records(elementsOf(text, [value].flat()));
  if (problem && (head.length === 0 || !json.startsWith('{')))
    throw new MemoryctlError(`${options.name}: it starts like JSON but is not valid JSON: ${problem}.`);
  if (head.some(isPlainRecord)) return records(readJsonLines(file));
  if (!text.trim()) throw unknown('the file is empty');
  if (typeof value === 'object' || /^\s*\{\s*"/.test(text))
    throw unknown(describeJson(isObject(value) ? value : head[0]));
  if (/^\s*"encrypted_content": *"|^\s*\{.{0,200}"encrypted_content"/m.test(text))
    throw unknown('it holds a compaction item among other text; save the JSON alone');
  if (text.includes('\0')) throw unknown('it holds NUL bytes, like a binary file');
  return { format: 'summary', events: readSummary(text, options) };
}

function startsArray(file: string): boolean {
  const [first] = readChunks(file);
  return /^(?:\s*\/\/.*\n)*\s*\[\s*\{/.test(first?.toString('utf8', 0, 1000) ?? '');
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
function* elementsOf(text: string, values: unknown[]): Generator<JsonLine, void> {
  const spans = objectSpans(text);
  let line = 1;
  let counted = 0;
  for (const value of values) {
    if (!isObject(value)) {
      yield { type: 'broken', line, reason: 'an element after this line is not a JSON object' };
      continue;
    }
    const span = spans.next();
    for (const end = span.done ? counted : span.value.start; counted < end; counted++)
      if (text[counted] === '\n') line++;
    yield { type: 'value', line, value };
  }
}
