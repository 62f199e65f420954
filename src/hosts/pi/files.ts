import path from 'node:path';
import { recordId } from '../../core/ids.js';
import { obj, str, tryParse, type Json } from '../../core/json.js';
import type { Environment } from '../../core/options.js';
import { expandHome, listFilesBelow, listFolder, realPath } from '../../io/files.js';
import { readFirstRecords } from '../../io/json-lines.js';
import type { HostEnvironment, Transcript } from '../host.js';
import { readPlainFile, readSettings } from '../side-files.js';

const SESSION_NAME = /[/\\]\d{4}-\d\d-\d\dT[\d-]+Z_([^/\\]+)\.jsonl$/;
const PROJECT_FOLDER = /^--.*--$/;
const OUTPUT_NAME = /[/\\]pi-[a-z]+-[0-9a-f]{16}\.log$/;

export function piHome(env: Environment): string {
  return expandHome(env.PI_CODING_AGENT_DIR || path.join('~', '.pi', 'agent'), env);
}

export function discoverSessions(home: string, around?: HostEnvironment): Transcript[] {
  const root = path.join(home, 'sessions');
  const moved = around && findCustomFolder(home, around);
  const projects = listFolder(root).filter(({ name }) => PROJECT_FOLDER.test(name));
  const files = projects.flatMap(({ name }) => listFilesBelow(path.join(root, name), 0));
  return groupSessions([
    ...files.filter((file) => file.endsWith('.jsonl')),
    // Such a folder may hold anything else too.
    ...(moved ? listFilesBelow(moved, 0).filter((file) => SESSION_NAME.test(file)) : []),
  ]);
}

export function groupSessions(files: string[]): Transcript[] {
  const byId = new Map(files.map((file) => [readSessionId(file), file]));
  return [...byId].map(([id, file]) => ({ host: 'pi', id, files: [file] }));
}

/** The folder's name is lossy, so the header decides. */
export function readCwd({ files: [file = ''] }: Transcript): string | undefined {
  return str(readFirstRecords(file, 1).find(isHeader)?.cwd);
}

export function isHeader(line: Json): boolean {
  return line.type === 'session' && typeof line.id === 'string' && 'timestamp' in line;
}

/** Where pi looks for the sessions of a working directory. */
export function sessionFolder(home: string, around: HostEnvironment): string {
  const name = realPath(around.cwd)
    .replace(/^[/\\]/, '')
    .replace(/[/\\:]/g, '-');
  return findCustomFolder(home, around) ?? path.join(home, 'sessions', `--${name}--`);
}

/** Reads a saved long output from the temporary folder. The path is untrusted, so it must look like one of pi's. */
export function readFullOutput(recorded: unknown): string | undefined {
  return typeof recorded === 'string' && OUTPUT_NAME.test(recorded) ? readPlainFile(recorded) : undefined;
}

export function readSessionDir(folder: string): string | undefined {
  return str(obj(tryParse(readSettings(path.join(folder, 'settings.json')))).sessionDir);
}

/**
 * One folder for the sessions of all projects, if the user chose one. A project's own setting is not followed, or a
 * repository could bring sessions that pass for the user's words.
 */
function findCustomFolder(home: string, { env, cwd }: HostEnvironment): string | undefined {
  const folder = env.PI_CODING_AGENT_SESSION_DIR || readSessionDir(home);
  return folder ? path.resolve(cwd, expandHome(folder, env)) : undefined;
}

function readSessionId(file: string): string {
  const named = SESSION_NAME.exec(file)?.[1];
  if (named) return named;
  const head = readFirstRecords(file, 1);
  return str(head.find(isHeader)?.id) ?? `session-${recordId(JSON.stringify(head)).slice(0, 8)}`;
}
