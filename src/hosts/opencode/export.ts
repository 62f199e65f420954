import { int, isObject, obj, objects, str, tryParse, type Json } from '../../core/json.js';
import { recordId } from '../../core/ids.js';
import { detectEncoding, readBytes, readChunks, readText } from '../../io/chunks.js';
import { MAX_LINE_BYTES } from '../../io/json-lines.js';
import { UnreadableError, type Transcript } from '../host.js';
import { convertMessage, READ_TYPES } from './convert-v2.js';
import type { Message, Session } from './session.js';
import { deniesQuestions } from './tables-v1.js';

/** Whether a file starts like what OpenCode exports and imports. */
export function isExport(file: string): boolean {
  if (detectEncoding(file) === 'zstd' || readBytes(file, 0, 6).toString() === 'SQLite') return false;
  const [first] = readChunks(file);
  return /^\s*\{\s*"(?:info|messages)"\s*:[^]*"ses_/.test(first?.toString('utf8', 0, 2000) ?? '');
}

export function listExport(file: string): Transcript[] {
  const info = obj(parse(file).info);
  return [{ host: 'opencode', id: String(info.id), files: [file], cwd: readFolder(info) }];
}

/** Whether OpenCode 2 takes this export. Neither version takes the other's. */
export function isExportV2(file: string): boolean {
  return isObject(obj(parse(file).info).location);
}

export function openExport(file: string): Session {
  const document = parse(file);
  const info = obj(document.info);
  const cwd = readFolder(info);
  const readMessage = (data: Json, parts: unknown, index: number): Message => ({
    id: str(data.id) ?? recordId(index),
    created: int(obj(data.time).created) ?? 0,
    info: data,
    parts: objects(parts),
    broken: [],
  });
  const messages = objects(document.messages).flatMap((each, index) => {
    const type = str(each.type);
    if (type === undefined) return readMessage(obj(each.info), each.parts, index);
    return READ_TYPES.includes(type) ? convertMessage(type, readMessage(each, [], index), cwd) : [];
  });
  return {
    cwd,
    title: str(info.title),
    parent: str(info.parentID),
    version: str(info.version),
    revert: obj(info.revert),
    unattended: deniesQuestions(info.permission),
    outline: messages,
    messagesFrom: (index) => messages.slice(index),
  };
}

function readFolder(info: Json): string | undefined {
  return str(info.directory ?? obj(info.location).directory);
}

function parse(file: string): Json {
  const text = readText(file, MAX_LINE_BYTES);
  const value = tryParse(text ?? undefined);
  if (isObject(value) && typeof obj(value.info).id === 'string') return value;
  const cause = text === null ? 'is over the limit of 64 MiB' : 'is not valid JSON, or is cut short';
  throw new UnreadableError(`${file}: this OpenCode export ${cause}. Import OpenCode's database instead.`);
}
