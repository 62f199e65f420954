/** The file in which a backup is prepared. It has all the store's secrets, so it must not outlive an interruption. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { errorCode } from '../core/errors.js';
import { tempPath } from './store-files.js';

/** Removes the files that it is given when its standard input ends, which is when its parent has gone. */
const CLEANER = `
  const remove = () => process.argv.slice(1).forEach((file) => fs.rmSync(file, { force: true }));
  process.stdin.on('close', remove).resume();
  process.stdout.on('error', () => {}).write('ready');`;

/** Calls `work` with an empty private file that can be renamed into `folder`. The file is removed however this ends. */
export async function withDraft<T>({ home, env }: Context, folder: string, work: (draft: string) => T): Promise<T> {
  const [outside, inside] = [tempPath(folder), tempPath(home)];
  const files = [outside, inside].flatMap((draft) => [draft, `${draft}-journal`]);
  // Signal handlers would not do: they cannot run while SQLite copies, nor at all after SIGKILL.
  const cleaner = spawn(process.execPath, ['-e', CLEANER, '--', ...files], {
    env: { ...env, NODE_OPTIONS: undefined },
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
    windowsHide: true,
  });
  try {
    await Promise.race([once(cleaner.stdout, 'data'), once(cleaner, 'exit')]);
    fs.rmSync(outside, { force: true });
    fs.writeFileSync(outside, '', { mode: 0o600, flag: 'wx' });
    return work(tryMove(outside, inside) ? inside : outside);
  } finally {
    cleaner.kill('SIGKILL');
    for (const file of files) if (fs.existsSync(file)) fs.rmSync(file);
  }
}

/** The store's folder is the better place, if it is on the same disk: it is private, and nothing uploads it. */
function tryMove(from: string, to: string): boolean {
  try {
    fs.renameSync(from, to);
    return true;
  } catch (error) {
    if (['EXDEV', 'EROFS', 'EACCES', 'EPERM', 'ENOENT'].includes(errorCode(error))) return false;
    throw error;
  }
}
