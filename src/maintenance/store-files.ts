import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { isFileError, resolveHome } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import { entriesOf, filesBelow } from '../io/files.js';
import { isAlive } from '../search/embedding/lease.js';
import { modelsFolder } from '../search/embedding/store-model.js';
import { storeFile } from '../store/open.js';

const DRAFT = /^\.memoryctl-(\d+)\.tmp(?:-journal)?$|\.(?:onnx|json)\.(\d+)\.part$/;
const SET_ASIDE = /^memory\.damaged-.*\.db$/;

export function storeBytes({ home }: Context): number {
  const sizes = ['', '-wal'].map((suffix) => fs.statSync(storeFile(home) + suffix, { throwIfNoEntry: false })?.size);
  return sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0);
}

/** The name under which this process prepares something in `folder`. If it dies, `gc` removes that. */
export function draftIn(folder: string): string {
  return path.join(folder, `.memoryctl-${process.pid}.tmp`);
}

export function setAsideName({ home }: Context): string {
  return path.join(home, `memory.damaged-${new Date().toISOString().replace(/[-:]|Z/g, '')}.db`);
}

/** The damaged stores that a repair has kept. */
export function setAsideStores({ home }: Context): string[] {
  return entriesOf(home).flatMap(({ name }) => (SET_ASIDE.test(name) ? path.join(home, name) : []));
}

/** The drafts of clones, models, handoffs and stores whose writers have died. */
export function leftovers(context: Context): string[] {
  const { cwd, env } = context;
  const folders = [modelsFolder(context), ...HOSTS.map((host) => resolveHome(host, { cwd, env }))];
  return [...ownLeftovers(context), ...abandoned(folders.flatMap(filesIn))];
}

/** Those in the store's folder that can hold records: a repair that was killed leaves a whole copy of the store. */
export function ownLeftovers({ home }: Context): string[] {
  const folders = [
    home,
    ...entriesOf(home).flatMap((each) =>
      each.name === 'handoffs' && each.isDirectory() ? path.join(home, each.name) : [],
    ),
  ];
  return abandoned(folders.flatMap((folder) => entriesOf(folder).map(({ name }) => path.join(folder, name))));
}

/** The drafts of backups whose writers have died. The folder is the user's, so only memoryctl's own names count. */
export function leftoverBackups(folder: string): string[] {
  const drafts = entriesOf(folder).filter((each) => each.isFile() && each.name.startsWith('.memoryctl-'));
  return abandoned(drafts.map(({ name }) => path.join(folder, name)));
}

function abandoned(files: string[]): string[] {
  return files.filter((file) => {
    const pid = DRAFT.exec(path.basename(file))?.slice(1).find(Boolean);
    return pid !== undefined && !isAlive(Number(pid));
  });
}

function filesIn(folder: string): string[] {
  try {
    return filesBelow(folder, 4, (name) => name !== 'node_modules' && !name.startsWith('.'));
  } catch (error) {
    if (isFileError(error)) return [];
    throw error;
  }
}
