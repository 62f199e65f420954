/** The folders that `setup` makes for its files, which a removal takes away again. */
import fs from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../core/errors.js';
import { HOSTS } from '../hosts/index.js';
import type { Setting } from '../hosts/setup.js';
import { tryLstat } from '../io/files.js';
import { readMadeFolders } from './prior-settings.js';

/** Those that are still to be made, and those that an earlier setup made, for this host or another. */
export function listMadeFolders(store: string, settings: Setting[]): string[] {
  const earlier = HOSTS.flatMap(({ name }) => readMadeFolders(store, name));
  return listFolders(settings).filter((folder) => earlier.includes(folder) || !tryLstat(folder));
}

/** A sandboxed agent can write the list `made`, so only a folder that leads to one of the settings counts. */
export function removeEmptyFolders(made: string[], settings: Setting[]): void {
  // A skill's own folder is ours even if the list is lost.
  const skills = settings.flatMap(({ piece, file }) => (piece === 'skill' ? path.dirname(file) : []));
  for (const folder of listFolders(settings))
    if ((made.includes(folder) || skills.includes(folder)) && tryLstat(folder)?.isDirectory())
      ignoreErrors(() => fs.rmdirSync(folder));
}

/** Every folder above these settings' files, each before its parent. */
function listFolders(settings: Setting[]): string[] {
  const listAbove = (file: string): string[] => {
    const folder = path.dirname(file);
    return folder === file ? [] : [folder, ...listAbove(folder)];
  };
  return [...new Set(settings.flatMap(({ file }) => listAbove(file)))].sort((a, b) => b.length - a.length);
}
