import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../core/ids.js';
import { obj, tryParse, type Json } from '../../core/json.js';
import { listFolder, makeFolder } from '../../io/files.js';
import { readSettings } from '../side-files.js';

/** In each folder of `tmp/`, the file that names the project it belongs to. */
const OWNER_FILE = '.project_root';

/** Older versions name a project's folder by the hash of its path. */
export function isHashFolder(name: string): boolean {
  return /^[0-9a-f]{64}$/.test(name);
}

/** The working directory whose chats a folder of `tmp/` holds. */
export function findProjectRoot(folder: string): string | undefined {
  const name = path.basename(folder);
  if (isHashFolder(name)) return undefined;
  return (
    readOwner(folder) ??
    Object.entries(readRegistry(path.join(folder, '..', '..'))).find(([, slug]) => slug === name)?.[0]
  );
}

/** Nothing records a hash folder's project, so the known projects and the current folder are hashed to find it. */
export function rootsByHash(home: string, cwd: string | undefined): Map<string, string> {
  const roots = [...Object.keys(readRegistry(home)), ...(cwd ? [cwd] : [])];
  return new Map(roots.map((root) => [sha256(root), root]));
}

/** The folder in which Gemini CLI looks for a project's chats, or one that it will adopt once that is claimed. */
export function projectFolder(home: string, root: string): string {
  const at = (name: string): string => path.join(home, 'tmp', name);
  const registry = readRegistry(home);
  const registered = registry[root];
  if (typeof registered === 'string' && /^[a-z0-9-]+$/.test(registered) && (readOwner(at(registered)) ?? root) === root)
    return at(registered);
  const names = listFolder(at('')).map(({ name }) => name);
  // Gemini CLI migrates a hash folder only into an empty folder, so use the hash folder rather than create a new one.
  const known = names.find((name) => readOwner(at(name)) === root) ?? names.find((name) => name === sha256(root));
  if (known) return at(known);
  const folderName = path.basename(root).toLowerCase();
  const histories = listFolder(path.join(home, 'history')).map(({ name }) => name);
  const taken = [...names, ...Object.values(registry), ...histories];
  const slug = folderName.match(/[a-z0-9]+/g)?.join('-') ?? 'project';
  let name = slug;
  for (let count = 1; taken.includes(name); count++) name = `${slug}-${count}`;
  return at(name);
}

export function claimFolder(folder: string, root: string): void {
  if (isHashFolder(path.basename(folder)) || readOwner(folder) !== undefined) return;
  makeFolder(folder);
  fs.writeFileSync(path.join(folder, OWNER_FILE), root);
}

function readOwner(folder: string): string | undefined {
  return readSettings(path.join(folder, OWNER_FILE))?.trim() || undefined;
}

function readRegistry(home: string): Json {
  return obj(obj(tryParse(readSettings(path.join(home, 'projects.json')))).projects);
}
