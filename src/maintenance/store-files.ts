import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { isFileError, resolveHome } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import { listFolder, listFilesBelow } from '../io/files.js';
import { isAlive } from '../search/embedding/lease.js';
import { modelsFolder } from '../search/embedding/store-model.js';
import { storeFile } from '../store/open.js';

const TEMP_FILE = /^\.memoryctl-(\d+)\.tmp(?:-journal)?$|\.(?:onnx|json)\.(\d+)\.part$/;
const DAMAGED_STORE = /^memory\.damaged-.*\.db$/;

export function storeBytes({ home }: Context): number {
  const sizes = ['', '-wal'].map((suffix) => fs.statSync(storeFile(home) + suffix, { throwIfNoEntry: false })?.size);
  return sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0);
}

/** The path of this process's temporary file in `folder`. `gc` removes it if the process dies. */
export function tempPath(folder: string): string {
  return path.join(folder, `.memoryctl-${process.pid}.tmp`);
}

export function damagedStorePath({ home }: Context): string {
  return path.join(home, `memory.damaged-${new Date().toISOString().replace(/[-:]|Z/g, '')}.db`);
}

/** The damaged stores that a repair has kept. */
export function listDamagedStores({ home }: Context): string[] {
  return listFolder(home).flatMap(({ name }) => (DAMAGED_STORE.test(name) ? path.join(home, name) : []));
}

/** The files of those stores, including their write-ahead logs. */
export function listDamagedStoreFiles(context: Context): string[] {
  return listDamagedStores(context).flatMap((file) => [file, `${file}-wal`].filter((each) => fs.existsSync(each)));
}

/** The temporary files of clones, models, handoffs and stores that dead processes left. */
export function leftovers(context: Context): string[] {
  const folders = [modelsFolder(context), ...HOSTS.map((host) => resolveHome(host, context))];
  return [...ownLeftovers(context), ...selectAbandoned(folders.flatMap(listFiles))];
}

/** The leftovers in the store's folder, which can hold records: a killed repair leaves a whole copy of the store. */
export function ownLeftovers({ home }: Context): string[] {
  const hasHandoffs = listFolder(home).some((each) => each.name === 'handoffs' && each.isDirectory());
  const folders = hasHandoffs ? [home, path.join(home, 'handoffs')] : [home];
  return selectAbandoned(folders.flatMap((folder) => listFolder(folder).map(({ name }) => path.join(folder, name))));
}

/** The drafts of backups whose writers have died. The folder is the user's, so only memoryctl's own names count. */
export function leftoverBackups(folder: string): string[] {
  const drafts = listFolder(folder).filter((each) => each.isFile() && each.name.startsWith('.memoryctl-'));
  return selectAbandoned(drafts.map(({ name }) => path.join(folder, name)));
}

function selectAbandoned(files: string[]): string[] {
  return files.filter((file) => {
    const pid = TEMP_FILE.exec(path.basename(file))?.slice(1).find(Boolean);
    return pid !== undefined && !isAlive(Number(pid));
  });
}

function listFiles(folder: string): string[] {
  try {
    return listFilesBelow(folder, 4, (name) => name !== 'node_modules' && !name.startsWith('.'));
  } catch (error) {
    if (isFileError(error)) return [];
    throw error;
  }
}
