import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../core/options.js';
import { findProgram, listFolder, realPath, userHome } from '../../io/files.js';
import { UnreadableError, type HostEnvironment, type OnUnreadable, type Transcript } from '../host.js';
import { tryDatabase } from './connection.js';
import { holdsSessions, isUsedByV2, listSessions } from './database.js';
import { isExport, listExport } from './export.js';

/** A build that is not a release has a database of its own. */
const DATABASE_NAME = /^opencode(?:-[\w.-]+)?\.db$/;

/** OpenCode uses the XDG folders on every platform. */
export const dataFolder = (env: Environment): string => xdg(env, env.XDG_DATA_HOME, '.local/share');
export const configFolder = (env: Environment): string => xdg(env, env.XDG_CONFIG_HOME, '.config');
export const stateFolder = (env: Environment): string => xdg(env, env.XDG_STATE_HOME, '.local/state');

export function discoverSessions(home: string, around?: HostEnvironment, onUnreadable?: OnUnreadable): Transcript[] {
  return dedupeSessions(listDatabases(home, around?.env ?? {}).flatMap((file) => tryListSessions(file, onUnreadable)));
}

export function groupSessions(files: string[], onUnreadable?: OnUnreadable): Transcript[] {
  return dedupeSessions(
    files.flatMap((file) => (isExport(file) ? listExport(file) : tryListSessions(file, onUnreadable))),
  );
}

/** A file with OpenCode's database name counts even if it is unreadable, so that the problem is reported. */
export function isOwnFile(file: string): boolean {
  return DATABASE_NAME.test(path.basename(file)) || isExport(file) || holdsSessions(file);
}

/** The one that OpenCode uses comes last. */
export function listDatabases(home: string, env: Environment): string[] {
  const names = listFolder(home).flatMap(({ name }) => (DATABASE_NAME.test(name) ? name : []));
  const chosen = env.OPENCODE_DB && fs.existsSync(path.resolve(home, env.OPENCODE_DB)) ? [env.OPENCODE_DB] : [];
  return [...new Set([...names.sort(), ...chosen].map((name) => path.resolve(home, name)))];
}

/** Both versions are the program `opencode`. Where its package does not tell which is installed, the database does. */
export function isVersion2(env: Environment): boolean {
  const program = findProgram('opencode', env);
  if (program && /[\\/]@opencode[\\/]cli/.test(realPath(program))) return true;
  return tryDatabase(listDatabases(dataFolder(env), env).at(-1), isUsedByV2) ?? false;
}

function tryListSessions(database: string, onUnreadable?: OnUnreadable): Transcript[] {
  try {
    return listSessions(database, onUnreadable);
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    onUnreadable?.(database, error);
    return [];
  }
}

function dedupeSessions(transcripts: Transcript[]): Transcript[] {
  return [...new Map(transcripts.map((each) => [each.id, each])).values()];
}

function xdg(env: Environment, base: string | undefined, fallback: string): string {
  return path.join(base || path.join(userHome(env), fallback), 'opencode');
}
