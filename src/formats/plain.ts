import { findNearest } from '../core/errors.js';
import type { ImportEvent } from '../core/events.js';
import { recordId, sha256 } from '../core/ids.js';
import { int, isObject, obj, str, extractText, type Json } from '../core/json.js';
import type { MemoryRecord } from '../core/records.js';
import { isCompactionItem, opaqueState, textState } from '../core/state.js';
import { parseTime } from '../core/time.js';
import { oneLine } from '../core/tokens.js';
import type { JsonLine } from '../io/json-lines.js';
import { plainThread, type FileOptions } from './options.js';

export const NOT_UTF8 = 'is neither UTF-8 nor UTF-16 text; save it as UTF-8';

const TYPES = ['message', 'command', 'state'];
const ROLES: Record<string, 'user' | 'assistant' | undefined> = {
  user: 'user',
  human: 'user',
  assistant: 'assistant',
  agent: 'assistant',
};

class InvalidRecord extends Error {}

/** A record's fields without its id and time. */
interface Content {
  fields: DistributiveOmit<MemoryRecord, 'id' | 'at'>;
  original?: string;
}
type DistributiveOmit<T, K extends string> = T extends unknown ? Omit<T, K> : never;

export function isPlainRecord(value: unknown): boolean {
  return isObject(value) && TYPES.includes(parseType(value)) && !isObject(value.message);
}

export function* readPlainRecords(lines: Iterable<JsonLine>, options: FileOptions): Generator<ImportEvent, void> {
  const occurrences = new Map<string, number>();
  const contents = new Map<string, string>();
  let defaultThread = options.thread;
  let current: string | undefined;
  for (const each of lines) {
    try {
      if (each.type !== 'value') throw new InvalidRecord(each.reason);
      const { value } = each;
      const { fields, original } = parseContent(value);
      // A command's output may hold any bytes. Elsewhere, invalid UTF-8 means that the file has another encoding.
      if (each.notUtf8 && fields.type !== 'command') throw new InvalidRecord(`the line ${NOT_UTF8}`);
      if (each.notUtf8)
        yield { type: 'warning', message: `${options.name}:${each.line}: bytes that are not UTF-8 were replaced` };
      const at = parseAt(value);
      const externalId = parseName(value.id, 'id');
      const named = parseName(value.thread, 'thread') ?? defaultThread;
      // A record with its own id needs its content only to detect a reused id, so a cheaper hash is enough.
      const digest = externalId === undefined ? '' : sha256(`${Object.values(fields).join('\0')}\0${original}`);
      const content = digest && named !== undefined ? '' : recordId(JSON.stringify(fields), original ?? null);
      // A file with no thread is named after its first record, so that it keeps its name as it grows.
      const thread = named ?? `records-${recordId(content, at).slice(0, 8)}`;
      if (named === undefined) defaultThread = thread;
      let id =
        externalId === undefined ? recordId('plain', thread, content, at) : recordId('plain', thread, externalId);
      if (externalId === undefined) id = recordId(id, countOccurrence(occurrences, id));
      else if ((contents.get(id) ?? digest) === digest) contents.set(id, digest);
      else
        throw new InvalidRecord(
          `the id ${show(externalId)} was already used for another record of thread ${show(thread)}`,
        );

      if (externalId === undefined && at === null) options.onUnmarked?.(id, options.name, each.line);
      const cwd = str(value.cwd);
      if (thread !== current || cwd) yield plainThread(thread, cwd);
      current = thread;
      const redate = at === null && options.at !== undefined;
      const record = Object.assign(fields, { id, at: at ?? options.at ?? null, externalId });
      const line = externalId === undefined ? undefined : { file: options.name, line: each.line };
      yield { type: 'record', record, original, redate, line };
    } catch (error) {
      if (!(error instanceof InvalidRecord)) throw error;
      yield { type: 'skip', file: options.name, line: each.line, reason: error.message };
    }
  }
}

function parseContent(value: Json): Content {
  switch (parseType(value)) {
    case 'message': {
      const name = str(value.role)?.trim().toLowerCase() ?? '';
      const role = Object.hasOwn(ROLES, name) ? ROLES[name] : undefined;
      if (!role) throw new InvalidRecord(`"role" is ${show(value.role)}; it must be "user" or "assistant"`);
      return { fields: { type: 'message', role, text: requireString(value, 'text') } };
    }
    case 'command': {
      const fields = {
        type: 'command',
        command: requireString(value, 'command'),
        exitCode: parseExitCode(value),
        cwd: str(value.cwd),
      } as const;
      if (typeof (value.output ?? '') !== 'string')
        throw new InvalidRecord(`"output" is ${show(value.output)}; it must be a string`);
      return { fields, original: extractText(value.output) };
    }
    case 'state':
      if ((value.item ?? null) === null) return { fields: textState(requireString(value, 'text')) };
      if (!isCompactionItem(obj(value.item)))
        throw new InvalidRecord('"item" must be an object with the type "compaction"');
      return { fields: opaqueState(str(obj(value.item).encrypted_content)), original: JSON.stringify(value.item) };
    default: {
      const choices = findNearest(parseType(value), TYPES, (type) => [type]);
      throw new InvalidRecord(`"type" is ${show(value.type)}; it must be one of ${choices.join(', ')}`);
    }
  }
}

function parseType(value: Json): string {
  return str(value.type)?.trim().toLowerCase() ?? '';
}

function requireString(value: Json, key: string): string {
  const text = str(value[key]);
  if (text === undefined)
    throw new InvalidRecord(`"${key}" is ${show(value[key])}; a ${parseType(value)} needs it as a string`);
  return text;
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || str(value)?.trim() === '';
}

function parseName(value: unknown, key: string): string | undefined {
  if (isBlank(value)) return undefined;
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  throw new InvalidRecord(`"${key}" is ${show(value)}; it must be a string`);
}

function parseAt({ at }: Json): number | null {
  const time = parseTime(at);
  if (time !== null || isBlank(at)) return time;
  throw new InvalidRecord(
    `"at" is ${show(at)}, which is not a time or is ambiguous; write it like 2026-08-19T10:00:00Z`,
  );
}

function parseExitCode(value: Json): number | null {
  const given = value.exitCode ?? value.exit_code;
  if (isBlank(given)) return null;
  const code = int(typeof given === 'string' ? Number(given) : given);
  if (code === undefined) throw new InvalidRecord(`"exitCode" is ${show(given)}; it must be a whole number or null`);
  return code;
}

function countOccurrence(counts: Map<string, number>, key: string): number {
  const occurrence = (counts.get(key) ?? 0) + 1;
  counts.set(key, occurrence);
  return occurrence;
}

function show(value: unknown): string {
  return value === undefined ? 'missing' : oneLine(JSON.stringify(value), 60);
}
