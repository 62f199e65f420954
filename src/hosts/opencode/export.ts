import { int, isObject, obj, objects, str, tryParse, type Json } from '../../core/json.js';
import { recordId } from '../../core/ids.js';
import { encodingOf, readBytes, readChunks, readText } from '../../io/chunks.js';
import { MAX_LINE_BYTES } from '../../io/json-lines.js';
import { UnreadableError, type Transcript } from '../host.js';
import type { Session } from './session.js';

/** Whether a file starts like what `opencode export` prints and `opencode import` takes. */
export function isExport(file: string): boolean {
  if (encodingOf(file) === 'zstd' || readBytes(file, 0, 6).toString() === 'SQLite') return false;
  const [first] = readChunks(file);
  return /^\s*\{\s*"(?:info|messages)"\s*:[^]*"ses_/.test(first?.toString('utf8', 0, 2000) ?? '');
}

export function listExport(file: string): Transcript[] {
  const info = obj(parse(file).info);
  return [{ host: 'opencode', id: String(info.id), files: [file], cwd: str(info.directory) }];
}

export function openExport(file: string): Session {
  const { info: facts, messages: all } = parse(file);
  const { directory, title, parentID, version, revert } = obj(facts);
  const messages = objects(all).map(({ info, parts }, index) => ({
    id: str(obj(info).id) ?? recordId(index),
    created: int(obj(obj(info).time).created) ?? 0,
    info: obj(info),
    parts: objects(parts),
    broken: [],
  }));
  return {
    cwd: str(directory),
    title: str(title),
    parent: str(parentID),
    version: str(version),
    revert: obj(revert),
    hasNewerRows: false,
    outline: messages,
    messagesFrom: (index) => messages.slice(index),
    close: () => {},
  };
}

function parse(file: string): Json {
  const text = readText(file, MAX_LINE_BYTES);
  const value = tryParse(text ?? undefined);
  if (isObject(value) && typeof obj(value.info).id === 'string') return value;
  const cause = text === null ? 'is over the limit of 64 MiB' : 'is not valid JSON, or is cut short';
  throw new UnreadableError(`${file}: this OpenCode export ${cause}. Import OpenCode's database instead.`);
}
