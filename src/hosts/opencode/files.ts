import fs from 'node:fs';
import path from 'node:path';
import { entriesOf, homeOf, type Environment } from '../../io/files.js';
import type { Surroundings, Transcript } from '../host.js';
import { listSessions } from './database.js';
import { isExport, listExport } from './export.js';

/** A build that is not a release has a database of its own. */
const DATABASE_NAME = /^opencode(?:-[\w.-]+)?\.db$/;

/** OpenCode uses the XDG folders on every platform. */
export const dataFolder = (env: Environment): string => xdg(env, env.XDG_DATA_HOME, '.local/share');
export const configFolder = (env: Environment): string => xdg(env, env.XDG_CONFIG_HOME, '.config');
export const stateFolder = (env: Environment): string => xdg(env, env.XDG_STATE_HOME, '.local/state');

export function discoverSessions(home: string, around?: Surroundings): Transcript[] {
  return oneEach(databasesIn(home, around?.env ?? {}).flatMap(listSessions));
}

export function groupSessions(files: string[]): Transcript[] {
  return oneEach(files.flatMap((file) => (isExport(file) ? listExport(file) : listSessions(file))));
}

/** The one that OpenCode uses comes last. */
export function databasesIn(home: string, env: Environment): string[] {
  const names = entriesOf(home).flatMap(({ name }) => (DATABASE_NAME.test(name) ? name : []));
  const chosen = env.OPENCODE_DB && fs.existsSync(path.resolve(home, env.OPENCODE_DB)) ? [env.OPENCODE_DB] : [];
  return [...new Set([...names.sort(), ...chosen].map((name) => path.resolve(home, name)))];
}

function oneEach(transcripts: Transcript[]): Transcript[] {
  return [...new Map(transcripts.map((each) => [each.id, each])).values()];
}

function xdg(env: Environment, base: string | undefined, fallback: string): string {
  return path.join(base || path.join(homeOf(env), fallback), 'opencode');
}
