import fs from 'node:fs';
import path from 'node:path';
import { isUuid, recordId } from '../../core/ids.js';
import { obj, str, strings } from '../../core/json.js';
import type { Environment } from '../../core/options.js';
import { readChunks } from '../../io/chunks.js';
import { listFilesBelow } from '../../io/files.js';
import { readFirstRecords } from '../../io/json-lines.js';
import type { Transcript } from '../host.js';
import { readRecords } from '../lines.js';
import { readPlainFile } from '../side-files.js';

const SESSION_NAME = /[/\\]([0-9a-f-]{36}|agent-[\w-]+)\.jsonl$/;
/** Transcripts of internal requests, which only repeat the session's own records. */
const SIDECAR_NAME = /[/\\]agent-a(?:compact|side_question|prompt_suggestion)-[\w-]+\.jsonl$/;
const MAX_FOLDER_NAME = 200;
/** What Claude Code accepts as CLAUDE_CODE_PROJECT_DIR_NAME: a short plain name that is no Windows device. */
const CHOSEN_NAME = /^(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[\w-]{1,64}$/i;
const HEAD_LINES = 200;

export function discoverSessions(home: string): Transcript[] {
  return findSessions(path.join(home, 'projects'), 5);
}

/** Includes the subagents of each named session. */
export function groupSessions(files: string[]): Transcript[] {
  const subagents = files.flatMap((file) => findSessions(path.join(file.replace(/\.jsonl$/, ''), 'subagents'), 2));
  return dedupeSessions([...files, ...subagents.flatMap((each) => each.files)]);
}

export function readCwd({ files: [file = ''] }: Transcript): string | undefined {
  for (const { cwd } of readRecords(file)) if (typeof cwd === 'string') return cwd;
  return undefined;
}

/** The folder under `projects/` in which Claude Code looks for the sessions of a working directory. */
export function projectFolder(folder: string, env: Environment): string {
  const chosen = env.CLAUDE_CONFIG_DIR && env.CLAUDE_CODE_PROJECT_DIR_NAME;
  if (chosen && CHOSEN_NAME.test(chosen)) return chosen;
  // macOS can give an accented letter as two characters, and there Claude Code joins them first.
  const cwd = process.platform === 'darwin' ? folder.normalize('NFC') : folder;
  const name = cwd.replace(/[^A-Za-z0-9]/g, '-');
  if (name.length <= MAX_FOLDER_NAME) return name;
  const hash = cwd.split('').reduce((sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, MAX_FOLDER_NAME)}-${Math.abs(hash).toString(36)}`;
}

/**
 * Reads a long output that Claude Code saved to a file. Only the end of the recorded path is used, since the path is
 * untrusted and the home may have moved.
 */
export function readSavedOutput(transcript: string, recorded: string): string | undefined {
  const session = transcript.replace(/[/\\]subagents[/\\].*$|\.jsonl$/, '');
  const [owner = '', , name = ''] = recorded.split(/[/\\]/).slice(-3);
  // A fork's copied records point into the folder of the session that it was forked from.
  const folders = isUuid(owner) ? [session, path.join(path.dirname(session), owner)] : [session];
  return strings(folders.map((folder) => readPlainFile(path.join(folder, 'tool-results', name))))[0];
}

/** The output of a background command, while it is still in the host's temporary folder. */
export function readTaskOutput(recorded: string | undefined, task: string): string | undefined {
  const expected = recorded?.endsWith(`${path.sep}tasks${path.sep}${task}.output`);
  return recorded && expected ? readPlainFile(recorded) : undefined;
}

function findSessions(folder: string, depth: number): Transcript[] {
  const files = listFilesBelow(folder, depth, (name) => !['tool-results', 'model-calls', 'memory'].includes(name));
  return dedupeSessions(files.filter((file) => SESSION_NAME.test(file) && !SIDECAR_NAME.test(file)));
}

/** A session can lie in two project folders after a move. Transcripts only grow, so the larger is the current one. */
function dedupeSessions(files: string[]): Transcript[] {
  const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const chosen = new Map<string, string>();
  for (const file of files) {
    const id = readSessionId(file);
    const rival = chosen.get(id);
    if (rival === undefined || sizeOf(file) > sizeOf(rival)) chosen.set(id, file);
  }
  return [...chosen].map(([id, file]) => ({ host: 'claude', id, files: [file] }));
}

function readSessionId(file: string): string {
  const named = SESSION_NAME.exec(file)?.[1];
  // Version 2.0 gives a subagent only six random digits, which are not unique beyond its own folder.
  const owner = (): string => path.basename(path.dirname(file).replace(/[/\\]subagents$/, ''));
  if (named) return named.length < 16 ? `${named}-${recordId(owner()).slice(0, 8)}` : named;
  const head = readFirstRecords(file, 50);
  const first = head.find((line) => typeof line.uuid === 'string');
  if (first?.isSidechain === true && typeof first.agentId === 'string') return `agent-${first.agentId}`;
  return str(first?.sessionId) ?? `session-${recordId(JSON.stringify(head[0] ?? null)).slice(0, 8)}`;
}

/**
 * The sessions that may contain the summary with which a fork starts. Those that its records name come first. Some
 * forks name none, so the other files in its folder are then searched as text, newest first.
 */
export function* findSources(fork: Transcript, sessions: Transcript[]): Generator<Transcript, void> {
  const [file = ''] = fork.files;
  const head = readFirstRecords(file, HEAD_LINES);
  const summary = str(head.find((line) => line.type === 'user')?.uuid);
  if (summary === undefined) return;
  const named = new Set(head.flatMap((line) => [obj(line.forkedFrom).sessionId, line.requestSessionId]));
  const others = sessions.filter(({ id }) => id !== fork.id);
  const neighbours = others
    .filter(({ id, files: [other = ''] }) => !named.has(id) && path.dirname(other) === path.dirname(file))
    .map((session) => ({
      session,
      changedAt: fs.statSync(session.files[0] ?? '', { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }))
    .sort((a, b) => b.changedAt - a.changedAt);
  yield* others.filter(({ id }) => named.has(id));
  for (const { session } of neighbours) if (fileIncludes(session.files[0] ?? '', `"${summary}"`)) yield session;
}

function fileIncludes(file: string, text: string): boolean {
  let tail: Buffer = Buffer.alloc(0);
  for (const chunk of readChunks(file)) {
    if (chunk.includes(text) || Buffer.concat([tail, chunk.subarray(0, text.length)]).includes(text)) return true;
    tail = chunk.subarray(-text.length);
  }
  return false;
}
