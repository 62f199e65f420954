import path from 'node:path';
import { ignoreErrors } from '../../core/errors.js';
import { recordId } from '../../core/ids.js';
import { str, type Json } from '../../core/json.js';
import { readBytes } from '../../io/chunks.js';
import { listFolder, listFilesBelow } from '../../io/files.js';
import { readFirstRecords } from '../../io/json-lines.js';
import type { HostEnvironment, Transcript } from '../host.js';
import { readPlainFile } from '../side-files.js';
import { isHashFolder, findProjectRoot, rootsByHash } from './projects.js';

const CHAT_NAME = /\.jsonl?$/;
const IN_PROJECT = /^(.*)[/\\]chats[/\\](?:([^/\\]+)[/\\])?[^/\\]+$/;
const HEADER_BYTES = 512;

export function discoverChats(home: string, around?: HostEnvironment): Transcript[] {
  const root = path.join(home, 'tmp');
  const names = listFolder(root).map(({ name }) => name);
  // Gemini CLI copies a folder that is named by a hash to one with a name, and leaves the old one behind.
  const projects = [...names.filter(isHashFolder), ...names.filter((name) => !isHashFolder(name))];
  const files = projects.flatMap((name) => listFilesBelow(path.join(root, name, 'chats'), 1));
  const chats = groupChats(files.filter((file) => CHAT_NAME.test(file)));
  if (!names.some(isHashFolder)) return chats;
  const roots = rootsByHash(home, around?.cwd);
  return chats.map((chat) => ({ ...chat, cwd: roots.get(path.basename(locateChat(chat.files.at(-1)).project ?? '')) }));
}

/**
 * A chat can continue in a second file. Of files with the same name, the `.jsonl` or else the later one is the newer
 * copy.
 */
export function groupChats(files: string[]): Transcript[] {
  const chats = new Map<string, Map<string, string>>();
  for (const file of files) {
    const id = readChatId(file);
    const name = path.basename(file).replace(CHAT_NAME, '');
    const own = chats.get(id) ?? new Map<string, string>();
    if (file.endsWith('.jsonl') || !own.get(name)?.endsWith('.jsonl')) own.set(name, file);
    chats.set(id, own);
  }
  return [...chats].map(([id, own]) => ({
    host: 'gemini',
    id,
    files: [...own].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, file]) => file),
  }));
}

export function readCwd({ files, cwd }: Transcript): string | undefined {
  const { project } = locateChat(files.at(-1));
  return cwd ?? (project && findProjectRoot(project));
}

/** The project folder that a chat lies in, and for a subagent the chat that started it. */
export function locateChat(file = ''): { project?: string; parent?: string } {
  const [, project, parent] = IN_PROJECT.exec(file) ?? [];
  return { project, parent };
}

export function isHeader(line: Json): boolean {
  return typeof line.sessionId === 'string' && typeof line.projectHash === 'string';
}

/** Whether this is a chat of the older kind: one indented JSON object. */
export function isWholeChat(file: string): boolean {
  return /^\s*\{\s*\n\s*"sessionId":[^]*"projectHash":/.test(readBytes(file, 0, HEADER_BYTES).toString());
}

/**
 * Reads a saved long output. Only the end of the recorded path is used, since it is untrusted and the home may have
 * moved.
 */
export function readFullOutput(chat: string, recorded: string): string | undefined {
  const { project } = locateChat(chat);
  const name = /[/\\](tool-outputs[/\\](?:session-[\w-]+[/\\])?[\w-]+\.txt)$/.exec(recorded)?.[1];
  return project && name ? readPlainFile(path.join(project, name)) : undefined;
}

/** A file's name has only eight digits of the id, so its first bytes are read. */
function readChatId(file: string): string {
  // A file that cannot be read is reported when it is imported.
  const id = ignoreErrors(() => {
    const quick = /^\s*\{\s*"sessionId":\s*"([^"\\]+)"/.exec(readBytes(file, 0, HEADER_BYTES).toString())?.[1];
    return quick ?? str(readFirstRecords(file, 10).find(isHeader)?.sessionId);
  });
  return id || `session-${recordId(path.basename(file)).slice(0, 8)}`;
}
