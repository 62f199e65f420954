import { diffLines } from 'diff';
import type { Context } from '../context/context.js';
import { clearHookLog } from '../context/hook-log.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { strings } from '../core/json.js';
import type { Host } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import type { HostSetup, SetupPart, Setting, InstallTarget } from '../hosts/setup.js';
import { findProgram, makeFolder, realPath } from '../io/files.js';
import type { SettingsFile } from '../io/settings-file.js';
import { install, remove } from './edits.js';
import { installedStore, findObstacles, SettingsFiles, resolveInstallTarget } from './install-target.js';
import { listMadeFolders, removeEmptyFolders } from './made-folders.js';
import { hasPlugin } from './plugin.js';
import { readMadeFolders, readPriorSettings, savePriorSettings, wasThere } from './prior-settings.js';
import type { Setup, SetupOptions } from './types.js';

/** Installs memoryctl in a host, or removes it. All edits are computed before any file is written. */
export function setup(context: Context, name: string, options: SetupOptions): Setup {
  const host = requireHost(name);
  const plan = requireHostSetup(host, options);
  const target = resolveInstallTarget(context, host, options);
  const settings = plan.settings(target);
  const files = new SettingsFiles();
  const pieces = new Map<string, Set<SetupPart>>();
  const { prior, previousStore } = explainNothingChanged(() => {
    const previousStore = installedStore(context, files, settings);
    const prior = readPriorSettings(previousStore, host.name, files, settings);
    const edit = (setting: Setting, removing: boolean): void => {
      const file = files.open(setting.file);
      const { text } = file;
      if (removing) remove(file, setting, wasThere(prior, setting));
      else install(file, setting);
      if (file.text !== text) pieces.set(file.file, (pieces.get(file.file) ?? new Set()).add(setting.piece));
    };
    // A store that is no longer used must not stay open to the sandbox.
    const old = plan.settings({ ...target, store: previousStore });
    if (options.remove) for (const each of old) edit(each, true);
    else {
      if (previousStore !== target.store) for (const each of old) if (each.piece === 'sandbox') edit(each, true);
      for (const each of settings) edit(each, false);
    }
    if (!options.dryRun) for (const file of files.changed) file.checkSavable();
    return { prior, previousStore };
  });
  if (!options.dryRun) {
    if (!options.remove) {
      // A sandbox cannot open a writable root that does not exist.
      makeFolder(context.home);
      const folders = listMadeFolders(previousStore, settings);
      savePriorSettings(context.home, host.name, folders.length > 0 ? { ...prior, folders } : prior);
    }
    for (const file of files.changed) file.save();
    if (options.remove) removeEmptyFolders(readMadeFolders(previousStore, host.name), settings);
    if (options.remove || realPath(previousStore) !== realPath(context.home))
      savePriorSettings(previousStore, host.name, {});
    clearHookLog(context.home, host.name);
  }
  const changes = files.changed.map((file): Setup['changes'][number] => ({
    file: file.file,
    action: file.before === undefined ? 'create' : file.text === undefined ? 'delete' : 'edit',
    pieces: [...(pieces.get(file.file) ?? [])],
    diff: formatDiff(file),
  }));
  const leftHooks = changes.some((each) => each.action === 'edit' && each.pieces.includes('hooks'));
  const notes = options.remove ? strings([leftHooks && plan.afterRemoval]) : listNotes(plan, target, files, options);
  if (plan.plugin && hasPlugin(context, host)) {
    const state = options.remove ? 'is still active' : 'is also installed, and gives way to this setup';
    notes.push(`The plugin ${state}. To remove it: ${plan.plugin.uninstall}`);
  }
  return { host: host.name, dryRun: options.dryRun === true, changes, notes };
}

function requireHostSetup({ setup: plan, title }: Host, options: SetupOptions): HostSetup {
  if (!plan) throw new UsageError(`memoryctl cannot set ${title} up. Register "memoryctl mcp" as an MCP server in it.`);
  if (options.allowNetwork && !options.allowExec)
    throw new UsageError('--allow-network is for the tools that execute. Add --allow-exec, or leave it out.');
  if (options.filterOutput && !plan.replacesOutput)
    throw new UsageError(
      `A hook cannot safely replace output in ${title}. Leave out --filter-output, and wrap commands in: memoryctl run`,
    );
  return plan;
}

function explainNothingChanged<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof MemoryctlError)) throw error;
    throw new MemoryctlError(`${error.message} No file was changed. Correct that, and run the command again.`);
  }
}

function formatDiff({ before = '', text = '' }: SettingsFile): string {
  const changes = diffLines(before, text, { stripTrailingCr: true }).filter(({ added, removed }) => added || removed);
  const lines = changes.flatMap(({ added, value }) => {
    const changed = value.replace(/\n$/, '').split('\n');
    return changed.map((line) => `${added ? '+' : '-'} ${line}`.trimEnd());
  });
  return sanitize(lines.join('\n'));
}

function listNotes(plan: HostSetup, target: InstallTarget, files: SettingsFiles, options: SetupOptions): string[] {
  const notes = findObstacles(plan, target, files).map(({ problem, fix }) => strings([problem, fix]).join(' '));
  if (plan.afterwards && files.changed.length > 0) notes.push(plan.afterwards);
  if (options.allowExec)
    notes.push(
      "The tools that execute are confined, but the host's rules for shell commands do not apply inside them.",
    );
  if (!findProgram('memoryctl', target.env))
    notes.push('memoryctl is not on the PATH, so an agent can use its MCP tools but not its commands.');
  return notes;
}
