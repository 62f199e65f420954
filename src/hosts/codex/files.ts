import path from 'node:path';
import { recordId } from '../../core/ids.js';
import { obj, str, type Json } from '../../core/json.js';
import type { Origin } from '../../core/workspace-name.js';
import { listFilesBelow } from '../../io/files.js';
import { readFirstRecords } from '../../io/json-lines.js';
import type { Transcript } from '../host.js';
import { readRecords } from '../lines.js';
import { earlyCwd, isEarlyHeader } from './early.js';

const ROLLOUT_NAME = /rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([^/\\_]+)(?:_([^/\\]+))?\.jsonl(?:\.zst)?$/;

export function discoverRollouts(home: string): Transcript[] {
  return groupByThread(listRollouts(home));
}

/** Includes the other files of each named file's thread, since a revert spreads a thread over several. */
export function groupRollouts(files: string[]): Transcript[] {
  const ids = new Set(files.map(readThreadId));
  const neighbours = [...new Set(files.map(findHome))].flatMap(listNearbyRollouts);
  return groupByThread([...new Set([...files, ...neighbours.filter((file) => ids.has(readThreadId(file)))])]);
}

/** The `session_meta` that describes the file; empty if its first line is damaged. */
export function readSessionMeta(file: string): Json {
  const [first] = readFirstRecords(file, 1);
  if (first && isEarlyHeader(first)) return first;
  return first?.type === 'session_meta' ? obj(first.payload) : {};
}

export function readCwd({ files }: Transcript): string | undefined {
  const inHead = (file: string): (string | undefined)[] =>
    readFirstRecords(file, 12).map((line) => str(obj(line.payload).cwd) ?? earlyCwd(line));
  return files.map((file) => str(readSessionMeta(file).cwd) ?? inHead(file).find(Boolean)).findLast(Boolean);
}

export function readOrigin({ files }: Transcript): Origin | undefined {
  const git = obj(readSessionMeta(files.at(-1) ?? '').git);
  const [url, commit] = [str(git.repository_url), str(git.commit_hash)];
  return url && commit ? { url, commit } : undefined;
}

/** The id by which `history_base` refers to a file. */
export function readRolloutId(file: string): string {
  return ROLLOUT_NAME.exec(file)?.[2] ?? readThreadId(file);
}

export function findRollout(id: string, near: string): string | undefined {
  return listNearbyRollouts(findHome(near)).find((file) => readRolloutId(file) === id);
}

/** The name that the user gave a thread. Codex keeps names outside the rollouts. */
export function readThreadName(id: string, near: string): string | undefined {
  const index = listFilesBelow(findHome(near), 0).find((file) => path.basename(file) === 'session_index.jsonl');
  return index && str([...readRecords(index)].findLast((entry) => entry.id === id)?.thread_name);
}

function readThreadId(file: string): string {
  const named = ROLLOUT_NAME.exec(file)?.[1] ?? str(readSessionMeta(file).id);
  return named ?? `rollout-${recordId(JSON.stringify(readFirstRecords(file, 1))).slice(0, 8)}`;
}

function groupByThread(files: string[]): Transcript[] {
  const threads = new Map<string, string[]>();
  for (const file of files) {
    const id = readThreadId(file);
    threads.set(id, [...(threads.get(id) ?? []), file]);
  }
  return [...threads].map(([id, own]) => ({ host: 'codex', id, files: own.length > 1 ? sortRollouts(own) : own }));
}

/** One file per rollout (a plain one wins over its compressed twin), oldest first. */
function sortRollouts(files: string[]): string[] {
  const plainLast = files.toSorted((a, b) => Number(b.endsWith('.zst')) - Number(a.endsWith('.zst')));
  const rollouts = [...new Map(plainLast.map((file) => [readRolloutId(file), file])).values()];
  // The time in a name is local and can step back. Rollout ids are version 7 UUIDs, which sort by time.
  const key = (file: string): string => ROLLOUT_NAME.exec(file)?.[2] ?? '';
  return rollouts.sort((a, b) => (key(a) < key(b) ? -1 : 1));
}

function listRollouts(home: string): string[] {
  return ['sessions', 'archived_sessions']
    .flatMap((name) => listFilesBelow(path.join(home, name), 3))
    .filter((file) => ROLLOUT_NAME.test(file));
}

function listNearbyRollouts(folder: string): string[] {
  return [...listRollouts(folder), ...listFilesBelow(folder, 0).filter((file) => ROLLOUT_NAME.test(file))];
}

/** The Codex home that holds `file`, else its folder. */
function findHome(file: string): string {
  const folder = path.dirname(file);
  return /^(.*)[/\\](?:archived_sessions|sessions(?:[/\\]\d+){0,3})$/.exec(folder)?.[1] ?? folder;
}
