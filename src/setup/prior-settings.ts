import fs from 'node:fs';
import path from 'node:path';
import { readSlip } from '../context/marker-files.js';
import { str, type Json } from '../core/json.js';
import type { Setting } from '../hosts/setup.js';
import { writeVerified } from '../io/files.js';
import { installed, lookalikes, type WasThere } from './edits.js';
import type { SettingsFiles } from './install-target.js';

/**
 * What the user had before the first setup and a removal must leave, although it looks like ours or like litter. It
 * lies in the store, which a sandboxed agent may write, so it never holds text to put back, only blanks.
 */
export type Memo = Json;

export function memoFor(store: string, host: string, files: SettingsFiles, settings: Setting[]): Memo {
  const isSetUp = settings.some(
    (each) => ['hooks', 'mcp', 'skill'].includes(each.piece) && installed(files.open(each.file), each),
  );
  if (isSetUp) return readSlip(fileOf(store, host));
  return Object.fromEntries(
    settings.flatMap((each) => {
      const file = files.open(each.file);
      return lookalikes(file, each).map((keys) => [placeOf(each, keys), file.readEmptyText(keys) ?? '-']);
    }),
  );
}

export function wasThere(memo: Memo, setting: Setting): WasThere {
  return (keys) => str(memo[placeOf(setting, keys)]);
}

export function saveMemo(store: string, host: string, memo: Memo): void {
  if (Object.keys(memo).length > 0) writeVerified(fileOf(store, host), JSON.stringify(memo), () => {});
  else fs.rmSync(fileOf(store, host), { force: true });
}

function fileOf(store: string, host: string): string {
  return path.join(store, `setup-${host}.json`);
}

function placeOf({ file }: Setting, keys: string[]): string {
  return [file, ...keys].join('#');
}
