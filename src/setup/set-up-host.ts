import fs from 'node:fs';
import path from 'node:path';
import { diffLines } from 'diff';
import type { Context } from '../context/context.js';
import { clearHookLog } from '../context/hook-log.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { displayable } from '../core/frame.js';
import { strings } from '../core/json.js';
import type { Host } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import type { HostSetup, Piece, Setting, Site } from '../hosts/setup.js';
import { entriesOf, findProgram, makeFolder, realPath } from '../io/files.js';
import type { SettingsFile } from '../io/settings-file.js';
import { install, remove } from './edits.js';
import { installedStore, obstaclesIn, SettingsFiles, siteOf } from './install-target.js';
import { memoFor, saveMemo, wasThere } from './prior-settings.js';
import type { Setup, SetupOptions } from './types.js';

/** Installs memoryctl in a host, or takes it out. Every edit is worked out before any file is written. */
export function setup(context: Context, name: string, options: SetupOptions): Setup {
  const host = requireHost(name);
  const plan = planOf(host, options);
  const site = siteOf(context, host, options);
  const settings = plan.settings(site);
  const files = new SettingsFiles();
  const pieces = new Map<string, Set<Piece>>();
  const { memo, former } = leavingAllUntouched(() => {
    const former = installedStore(context, files, settings);
    const memo = memoFor(former, host.name, files, settings);
    const edit = (setting: Setting, removing: boolean): void => {
      const file = files.open(setting.file);
      const { text } = file;
      if (removing) remove(file, setting, wasThere(memo, setting));
      else install(file, setting);
      if (file.text !== text) pieces.set(file.file, (pieces.get(file.file) ?? new Set()).add(setting.piece));
    };
    // A store that is no longer used must not stay open to the sandbox.
    const old = plan.settings({ ...site, store: former });
    if (options.remove) for (const each of old) edit(each, true);
    else {
      if (former !== site.store) for (const each of old) if (each.piece === 'sandbox') edit(each, true);
      for (const each of settings) edit(each, false);
    }
    if (!options.dryRun) for (const file of files.changed) file.checkSavable();
    return { memo, former };
  });
  if (!options.dryRun) {
    if (!options.remove) {
      // A sandbox cannot open a writable root that does not exist.
      makeFolder(context.home);
      saveMemo(context.home, host.name, memo);
    }
    for (const file of files.changed) file.save();
    if (options.remove || realPath(former) !== realPath(context.home)) saveMemo(former, host.name, {});
    if (options.remove) removeEmptyFolders(settings);
    clearHookLog(context.home, host.name);
  }
  const changes = files.changed.map((file): Setup['changes'][number] => ({
    file: file.file,
    action: file.before === undefined ? 'create' : file.text === undefined ? 'delete' : 'edit',
    pieces: [...(pieces.get(file.file) ?? [])],
    diff: diffOf(file),
  }));
  const leftHooks = changes.some((each) => each.action === 'edit' && each.pieces.includes('hooks'));
  const notes = options.remove ? strings([leftHooks && plan.afterRemoval]) : notesFor(plan, site, files, options);
  return { host: host.name, dryRun: options.dryRun === true, changes, notes };
}

function planOf({ setup: plan, title }: Host, options: SetupOptions): HostSetup {
  if (!plan) throw new UsageError(`memoryctl cannot set ${title} up. Register "memoryctl mcp" as an MCP server in it.`);
  if (options.allowNetwork && !options.allowExec)
    throw new UsageError('--allow-network is for the tools that execute. Add --allow-exec, or leave it out.');
  if (options.filterOutput && !plan.replacesOutput)
    throw new UsageError(
      `A hook cannot safely replace output in ${title}. Leave out --filter-output, and wrap commands in: memoryctl run`,
    );
  return plan;
}

function leavingAllUntouched<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof MemoryctlError)) throw error;
    throw new MemoryctlError(`${error.message} No file was changed. Put that right, and run the command again.`);
  }
}

function removeEmptyFolders(settings: Setting[]): void {
  const folders = settings.flatMap(({ kind, file }) =>
    kind === 'file' ? [path.dirname(file), path.resolve(file, '../..')] : [],
  );
  for (const folder of folders)
    if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && entriesOf(folder).length === 0)
      fs.rmdirSync(folder);
}

function diffOf({ before = '', text = '' }: SettingsFile): string {
  const lines = diffLines(before, text, { stripTrailingCr: true }).flatMap(({ added, removed, value }) =>
    added || removed
      ? value
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => `${added ? '+' : '-'} ${line}`.trimEnd())
      : [],
  );
  return displayable(lines.join('\n'));
}

function notesFor(plan: HostSetup, site: Site, files: SettingsFiles, options: SetupOptions): string[] {
  const obstacles = obstaclesIn(plan, site, files);
  return [
    ...obstacles.map(({ problem, fix }) => strings([problem, fix]).join(' ')),
    ...(plan.afterwards && files.changed.length > 0 ? [plan.afterwards] : []),
    ...(options.allowExec
      ? ["The tools that execute are confined, but the host's rules for shell commands do not apply inside them."]
      : []),
    ...(findProgram('memoryctl', site.env)
      ? []
      : ['memoryctl is not on the PATH, so an agent can use its MCP tools but not its commands.']),
  ];
}
