import path from 'node:path';
import { recordId } from '../../core/ids.js';
import { obj, str, type Json } from '../../core/json.js';
import { filesBelow } from '../../io/files.js';
import { headOf, readJsonLines } from '../../io/json-lines.js';
import type { Transcript } from '../host.js';
import { earlyCwd, isEarlyHeader } from './early.js';

const ROLLOUT_NAME = /rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([^/\\_]+)(?:_([^/\\]+))?\.jsonl(?:\.zst)?$/;

export function discoverRollouts(home: string): Transcript[] {
  return byThread(rolloutsIn(home));
}

/** A file that a user names brings its thread's other files along, since a revert spreads a thread over several. */
export function groupRollouts(files: string[]): Transcript[] {
  const ids = new Set(files.map(threadIdOf));
  const neighbours = [...new Set(files.map(homeAround))].flatMap(rolloutsAround);
  return byThread([...new Set([...files, ...neighbours.filter((file) => ids.has(threadIdOf(file)))])]);
}

/** The `session_meta` that describes the file; empty if its first line is damaged. */
export function metaOf(file: string): Json {
  const [first] = headOf(file, 1);
  if (first && isEarlyHeader(first)) return first;
  return first?.type === 'session_meta' ? obj(first.payload) : {};
}

export function cwdOf({ files }: Transcript): string | undefined {
  const inHead = (file: string): (string | undefined)[] =>
    headOf(file, 12).map((line) => str(obj(line.payload).cwd) ?? earlyCwd(line));
  return files.map((file) => str(metaOf(file).cwd) ?? inHead(file).find(Boolean)).findLast(Boolean);
}

/** The id by which `history_base` refers to a file. */
export function rolloutIdOf(file: string): string {
  return ROLLOUT_NAME.exec(file)?.[2] ?? threadIdOf(file);
}

export function findRollout(id: string, near: string): string | undefined {
  return rolloutsAround(homeAround(near)).find((file) => rolloutIdOf(file) === id);
}

/** The name that the user gave a thread. Codex keeps names outside the rollouts. */
export function nameOf(id: string, near: string): string | undefined {
  const index = filesBelow(homeAround(near), 0).find((file) => path.basename(file) === 'session_index.jsonl');
  let name: string | undefined;
  for (const line of index ? readJsonLines(index) : []) {
    if (line.type === 'value' && line.value.id === id) name = str(line.value.thread_name);
  }
  return name;
}

function threadIdOf(file: string): string {
  const named = ROLLOUT_NAME.exec(file)?.[1] ?? str(metaOf(file).id);
  return named ?? `rollout-${recordId(JSON.stringify(headOf(file, 1))).slice(0, 8)}`;
}

function byThread(files: string[]): Transcript[] {
  const threads = new Map<string, string[]>();
  for (const file of files) {
    const id = threadIdOf(file);
    if (threads.get(id)?.push(file) === undefined) threads.set(id, [file]);
  }
  return [...threads].map(([id, own]) => ({ host: 'codex', id, files: own.length > 1 ? inOrder(own) : own }));
}

/** One file per rollout (a plain one wins over its compressed twin), oldest first. */
function inOrder(files: string[]): string[] {
  const plainLast = files.toSorted((a, b) => Number(b.endsWith('.zst')) - Number(a.endsWith('.zst')));
  const rollouts = [...new Map(plainLast.map((file) => [rolloutIdOf(file), file])).values()];
  // The time in a name is local and can step back. Rollout ids are version 7 UUIDs, which sort by time.
  const key = (file: string): string => ROLLOUT_NAME.exec(file)?.[2] ?? '';
  return rollouts.sort((a, b) => (key(a) < key(b) ? -1 : 1));
}

function rolloutsIn(home: string): string[] {
  return ['sessions', 'archived_sessions']
    .flatMap((name) => filesBelow(path.join(home, name), 3))
    .filter((file) => ROLLOUT_NAME.test(file));
}

function rolloutsAround(folder: string): string[] {
  return [...rolloutsIn(folder), ...filesBelow(folder, 0).filter((file) => ROLLOUT_NAME.test(file))];
}

/** The Codex home that holds `file`, else its folder. */
function homeAround(file: string): string {
  const folder = path.dirname(file);
  return /^(.*)[/\\](?:archived_sessions|sessions(?:[/\\]\d+){0,3})$/.exec(folder)?.[1] ?? folder;
}
