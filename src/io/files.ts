import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { errorCode, ignoreErrors } from '../core/errors.js';
import type { Environment } from '../core/options.js';

export function userHome(env: Environment): string {
  return env.HOME || env.USERPROFILE || os.homedir();
}

/** Expands a leading `~` to the home folder. */
export function expandHome(file: string, env: Environment): string {
  return file.replace(/^~(?=$|[/\\])/, () => userHome(env));
}

export function tempFolder(env: Environment): string {
  return env.TMPDIR || os.tmpdir();
}

/** A folder's entries. A folder that is not there is empty. */
export function listFolder(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error))) return [];
    throw error;
  }
}

/**
 * The files below `folder`, at most `depth` folders down, in the folders that `enter` accepts. Each folder is read
 * once, however many links lead to it. A link to a folder that holds `folder` is not followed.
 */
export function listFilesBelow(
  folder: string,
  depth: number,
  enter: (name: string) => boolean = () => true,
  onUnreadable?: (folder: string, error: unknown) => void,
): string[] {
  const files: string[] = [];
  const root = realPath(folder);
  const seen = new Set<string>();
  const links: { link: string; depthLeft: number }[] = [];
  const walk = (current: string, real: string, depthLeft: number): void => {
    if (seen.has(real)) return;
    seen.add(real);
    try {
      for (const entry of listFolder(current)) {
        const full = `${current}${path.sep}${entry.name}`;
        const kind = entry.isSymbolicLink() ? statTarget(full) : entry;
        if (kind?.isFile()) files.push(full);
        if (!kind?.isDirectory() || depthLeft === 0 || !enter(entry.name)) continue;
        if (entry.isSymbolicLink()) links.push({ link: full, depthLeft: depthLeft - 1 });
        else walk(full, `${real}${path.sep}${entry.name}`, depthLeft - 1);
      }
    } catch (error) {
      if (!onUnreadable || current === folder) throw error;
      onUnreadable(current, error);
    }
  };
  walk(folder, root, depth);
  // Links are followed last, so that a folder is listed under its real path if possible. `walk` adds to `links`.
  for (const { link, depthLeft } of links) {
    const real = realPath(link);
    if (!isWithin(real, root)) walk(link, real, depthLeft);
  }
  return files;
}

export function withDescriptor<T>(file: string, flags: fs.OpenMode, work: (descriptor: number) => T): T {
  const descriptor = fs.openSync(file, flags);
  try {
    return work(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Makes a private folder and its parents. Node's recursive mkdir can loop for ever, and hides a read-only disk. */
export function makeFolder(folder: string): void {
  if (fs.existsSync(folder)) return;
  if (path.dirname(folder) !== folder) makeFolder(path.dirname(folder));
  try {
    fs.mkdirSync(folder, 0o700);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

/** The path with symbolic links resolved, if it exists. */
export function realPath(file: string): string {
  return ignoreErrors(() => fs.realpathSync.native(file)) ?? path.resolve(file);
}

/** Whether `file` is `folder` or lies below it. Both are absolute. */
export function isWithin(folder: string, file: string): boolean {
  return `${file}${path.sep}`.startsWith(path.join(folder, path.sep));
}

/** The program that a shell would run under this name. */
export function findProgram(name: string, env: Environment): string | undefined {
  const folders = (env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders
    .map((folder) => path.join(folder, name))
    .find((file) => {
      const stats = statTarget(file);
      return stats?.isFile() && (process.platform === 'win32' || (stats.mode & 0o111) !== 0);
    });
}

/** Writes a private file atomically: to a temporary file, which is renamed unless `verify` throws. */
export function writeVerified(file: string, content: string, verify?: (written: string) => void): void {
  makeFolder(path.dirname(file));
  const temporary = path.join(path.dirname(file), `.memoryctl-${process.pid}.tmp`);
  try {
    // Remove first, so as not to write through a link that someone else has left under this name.
    fs.rmSync(temporary, { force: true });
    fs.writeFileSync(temporary, content, { mode: 0o600, flush: true, flag: 'wx' });
    verify?.(temporary);
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

export function tryLstat(file: string): fs.Stats | undefined {
  return ignoreErrors(() => fs.lstatSync(file));
}

/** Undefined for a broken or circular link. */
function statTarget(link: string): fs.Stats | undefined {
  return ignoreErrors(() => fs.statSync(link));
}
