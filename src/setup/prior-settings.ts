import fs from 'node:fs';
import path from 'node:path';
import { readMarkerFile } from '../context/marker-files.js';
import { str, strings, type Json } from '../core/json.js';
import type { Setting } from '../hosts/setup.js';
import { writeVerified } from '../io/files.js';
import { installed, listPreexisting, type WasThere } from './edits.js';
import type { SettingsFiles } from './install-target.js';

/**
 * The empty containers and equal items that the user had before the first setup, which a removal must keep,
 * and under `folders` those that setup made. A sandboxed agent can write this file, so no settings text is ever
 * restored from it, only empty containers.
 */
export type PriorSettings = Json;

export function readPriorSettings(
  store: string,
  host: string,
  files: SettingsFiles,
  settings: Setting[],
): PriorSettings {
  const isSetUp = settings.some(
    (each) => ['hooks', 'mcp', 'skill'].includes(each.piece) && installed(files.open(each.file), each),
  );
  if (isSetUp) return readMarkerFile(priorSettingsFile(store, host));
  return Object.fromEntries(
    settings.flatMap((each) => {
      const file = files.open(each.file);
      return listPreexisting(file, each).map((keys) => [
        settingKey(each, keys),
        (each.kind === 'line' ? undefined : file.readEmptyText(keys)) ?? '-',
      ]);
    }),
  );
}

export function readMadeFolders(store: string, host: string): string[] {
  return strings(readMarkerFile(priorSettingsFile(store, host)).folders);
}

export function wasThere(prior: PriorSettings, setting: Setting): WasThere {
  return (keys) => str(prior[settingKey(setting, keys)]);
}

export function savePriorSettings(store: string, host: string, prior: PriorSettings): void {
  if (Object.keys(prior).length > 0) writeVerified(priorSettingsFile(store, host), JSON.stringify(prior));
  else fs.rmSync(priorSettingsFile(store, host), { force: true });
}

function priorSettingsFile(store: string, host: string): string {
  return path.join(store, `setup-${host}.json`);
}

function settingKey({ file }: Setting, keys: string[]): string {
  return [file, ...keys].join('#');
}
