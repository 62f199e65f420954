/** Reports plain records that were skipped because, with no id or time, they look the same as stored ones. */
import path from 'node:path';
import type { Context } from '../context/context.js';
import { recordId } from '../core/ids.js';
import { count } from '../core/tokens.js';
import { keyOfRecord } from '../store/records.js';
import { setSetting, setting } from '../store/settings.js';

interface Unmarked {
  id: string;
  line: number;
  isStored: boolean;
}

export class Repeats {
  readonly #files = new Map<string, Unmarked[]>();

  constructor(private readonly context: Context) {}

  /** Takes a record with no id and no time, before it is stored. */
  add(id: string, file: string, line: number): void {
    const records = this.#files.get(file) ?? [];
    records.push({ id, line, isStored: keyOfRecord(this.context.store, id) !== undefined });
    this.#files.set(file, records);
  }

  /** Warns of the repeats, except those that an earlier import read from the same file. `streams` are always new. */
  report(streams: string[]): void {
    const places = [...this.#files].flatMap(([file, records]) =>
      records
        .slice(streams.includes(file) ? 0 : this.#remember(file, records))
        .filter(({ isStored }) => isStored)
        .map(({ line }) => `${file}:${line}`),
    );
    if (places.length === 0) return;
    this.context.warn(
      `Not added again: ${count(places.length, 'record')} that the thread already has, with no "id" or "at" (the first is ${places[0]}). ` +
        'If such a record is a new event, give it one of those.',
    );
  }

  /** Notes what the file holds now. Returns how many of its first records are as its last import found them. */
  #remember(file: string, records: Unmarked[]): number {
    const { store, cwd } = this.context;
    const name = `plain file ${recordId(path.resolve(cwd, file))}`;
    const ids = records.map(({ id }) => id);
    const mark = (length: number): string => `${length} ${recordId(ids.slice(0, length).join())}`;
    const last = setting(store, name) ?? '0';
    const known = Number.parseInt(last);
    store.write(() => setSetting(store, name, mark(records.length)));
    return mark(known) === last ? known : 0;
  }
}
