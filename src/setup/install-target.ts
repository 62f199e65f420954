import path from 'node:path';
import type { Context } from '../context/context.js';
import { storeFolder } from '../context/store-folder.js';
import { tryParse } from '../core/json.js';
import { resolveHome, type Host } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import type { HostSetup, Obstacle, Setting, InstallTarget } from '../hosts/setup.js';
import { findOwnScript } from '../io/program-path.js';
import { SettingsFile } from '../io/settings-file.js';
import { installed } from './edits.js';
import { readInstalledCommand } from './installed-command.js';
import { findStableNode } from './node-path.js';
import { SKILL } from './skill.js';
import type { SetupOptions } from './types.js';

/** Node and memoryctl get absolute paths: a host's PATH may lack them, or have a Node that SQLite was not built for. */
export function resolveInstallTarget(
  { cwd, env, home: store }: Context,
  host: Host,
  options: SetupOptions,
): InstallTarget {
  const cli = findOwnScript();
  const folder = (name: string): string | undefined => (env[name] ? path.resolve(cwd, env[name]) : undefined);
  // Hooks and the server must open the store that this shell does, whatever the host passes on to them.
  const own = {
    MEMORYCTL_HOME: env.MEMORYCTL_HOME || env.XDG_DATA_HOME ? store : undefined,
    MEMORYCTL_MODELS: folder('MEMORYCTL_MODELS'),
    MEMORYCTL_EMBED: env.MEMORYCTL_EMBED || undefined,
  };
  const homes = HOSTS.flatMap(({ setup }) => setup?.variables ?? []).map((name) => [name, folder(name)] as const);
  const flags = [options.allowExec && '--allow-exec', options.allowNetwork && '--allow-network'];
  const node = findStableNode(process.execPath, env);
  return {
    home: resolveHome(host, { cwd, env }),
    env,
    store,
    mcp: {
      command: node,
      args: [cli, 'mcp', ...flags.flatMap((flag) => flag || [])],
      env: { ...own, ...Object.fromEntries(homes) },
    },
    hook: {
      command: node,
      args: [cli, 'hook', host.name, ...(options.filterOutput ? ['--filter-output'] : [])],
      env: own,
    },
    platform: process.platform,
    skill: SKILL,
  };
}

/** The store that the host is set up for now, which need not be this shell's. */
export function installedStore({ cwd, env, home }: Context, files: SettingsFiles, settings: Setting[]): string {
  const launching = settings.filter(({ piece }) => piece === 'mcp' || piece === 'hooks');
  const current = launching
    .map((each) => installed(files.open(each.file), each))
    .findLast((each) => each !== undefined);
  if (current === undefined) return home;
  return storeFolder(cwd, { ...env, MEMORYCTL_HOME: readInstalledCommand(current).store, XDG_DATA_HOME: undefined });
}

/** The reasons why the host would ignore what is installed. */
export function findObstacles(plan: HostSetup, target: InstallTarget, files: SettingsFiles): Obstacle[] {
  const isLoose = ({ file }: Setting): boolean =>
    file.endsWith('.json') && tryParse(files.open(file).text ?? '{}') === undefined;
  const loose = plan.plainJson ? plan.settings(target).filter(isLoose) : [];
  const pieces = new Map(loose.toReversed().map(({ file, piece }) => [file, piece]));
  const ignored = [...pieces].map(([file, piece]) => ({
    piece,
    problem: `The host ignores ${file}, since it has a comment or a trailing comma.`,
    fix: 'Make it plain JSON.',
  }));
  return [...ignored, ...(plan.obstacles?.(target, (file) => files.open(file).parse()) ?? [])];
}

/** Reads each file once, so that several settings can edit it in turn. */
export class SettingsFiles {
  readonly #files = new Map<string, SettingsFile>();

  open(name: string): SettingsFile {
    const file = this.#files.get(name) ?? new SettingsFile(name);
    this.#files.set(name, file);
    return file;
  }

  get changed(): SettingsFile[] {
    return [...this.#files.values()].filter((file) => file.changed);
  }
}
