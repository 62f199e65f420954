import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { UsageError } from '../core/errors.js';
import { realPath } from '../io/files.js';
import { embedInBackground } from '../search/embedding/background.js';
import { storeFile } from '../store/open.js';
import { discoverAll } from '../threads/discover.js';
import { findWorktree } from '../workspace/locate.js';
import { emptyImportResult, Importer } from './importer.js';
import { linkThreads } from './link.js';
import { inspectPaths } from './paths.js';
import { Repeats } from './repeats.js';
import { spoolStream } from './spool.js';
import { importTranscripts } from './transcripts.js';
import type { ImportResult } from './types.js';
import { correctMigratedStore } from './user-messages.js';

/** Imports files, folders and standard input (`-`); with no paths, every host's home. */
export async function importPaths(
  context: Context,
  paths: string[],
  options: { at?: number; thread?: string },
): Promise<ImportResult> {
  correctMigratedStore(context);
  const result = emptyImportResult();
  // Some files are read twice, once to detect their format, so a pipe is first copied to a file.
  const spool = paths.some((name) => isStream(context, name))
    ? fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-'))
    : '';
  try {
    const named = [];
    for (const [index, name] of paths.entries()) {
      const file = path.resolve(context.cwd, name);
      if (realPath(file) === storeFile(realPath(context.home))) throw new UsageError(`${name} is the store itself.`);
      const copy = isStream(context, name) ? path.join(spool, String(index)) : undefined;
      const shown = name === '-' ? 'stdin' : name;
      if (copy) await spoolStream(name === '-' ? process.stdin : fs.createReadStream(file), shown, copy);
      named.push({ file: copy ?? file, name: shown });
    }
    const repeats = new Repeats(context);
    const onUnmarked = repeats.add.bind(repeats);
    const root = findWorktree(context.cwd) ?? context.cwd;
    const { transcripts, files, backups } =
      paths.length > 0
        ? inspectPaths(named, { ...options, root, onUnmarked }, result)
        : { transcripts: discoverAll(context), files: [], backups: [] };
    const onWarning = (message: string): void => context.warn(message);
    for (const backup of backups) {
      if ((await import('./restore.js')).restoreBackup(context, backup, result)) continue;
      result.skipped.push({ file: backup.name, line: 0, reason: 'some of it is damaged; all the rest was imported' });
    }
    importTranscripts(context, transcripts, { result, attach: paths.length > 0, onWarning });
    for (const [done, events] of files.entries()) {
      context.progress({ task: 'import', done, total: files.length });
      const importer = new Importer(context, result, onWarning);
      for (const event of events) importer.take(event);
      context.store.write(() => importer.commit('either', true));
    }
    if (files.length > 0) context.progress({ task: 'import', done: files.length, total: files.length });
    repeats.report(named.filter(({ file }) => path.dirname(file) === spool).map(({ name }) => name));
    for (const skipped of result.skipped)
      skipped.file = (spool && named.find(({ file }) => file === skipped.file)?.name) || skipped.file;
  } finally {
    if (spool) fs.rmSync(spool, { recursive: true, force: true });
  }
  linkThreads(context.store);
  embedInBackground(context);
  return result;
}

function isStream(context: Context, name: string): boolean {
  if (name === '-') return true;
  const stats = fs.statSync(path.resolve(context.cwd, name), { throwIfNoEntry: false });
  return stats !== undefined && (stats.isFIFO() || stats.isSocket());
}
