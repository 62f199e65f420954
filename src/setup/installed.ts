/** Finds the hosts on this machine, and memoryctl's entries in their settings. */
import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { MemoryctlError } from '../core/errors.js';
import { resolveHome, type Host } from '../hosts/host.js';
import { findHost, HOSTS } from '../hosts/index.js';
import type { Setting, SetupPart, InstallTarget } from '../hosts/setup.js';
import { findProgram } from '../io/files.js';
import { installed } from './edits.js';
import { SettingsFiles, resolveInstallTarget } from './install-target.js';
import { hasPlugin } from './plugin.js';

export interface Installation {
  target: InstallTarget;
  files: SettingsFiles;
  /** Each setting that `setup` would write, with the value that is installed now. */
  found: { setting: Setting; current: unknown }[];
}

type Work<T> = (host: Host, installation: Installation) => T[];
type OnUnreadable<T> = (host: Host, error: MemoryctlError) => T[];

/** A host whose program is on the PATH, or which has run here and left a home, as an editor's extension does. */
export function listInstalledHosts({ cwd, env }: Context): Host[] {
  const isInstalled = (host: Host): boolean =>
    findProgram(host.name, env) !== undefined || fs.existsSync(resolveHome(host, { cwd, env }));
  return HOSTS.filter((host) => host.setup && isInstalled(host));
}

/** By `setup` or by a plugin. A host whose settings cannot be read is left out. `doctor` reports those. */
export function listSetUpHosts(context: Context): Host[] {
  const bySetup = mapInstallations(context, (host) => [host]);
  return HOSTS.filter((host) => bySetup.includes(host) || hasPlugin(context, host));
}

/** Whether `setup` has installed this piece. If so the plugin's copy of it does nothing, so that nothing comes twice. */
export function hasOwnPiece(context: Context, name: string, piece: SetupPart): boolean {
  const host = findHost(name);
  const found = host ? mapInstallation(context, host, (_, installation) => installation.found) : [];
  return found.some(({ setting, current }) => setting.piece === piece && current !== undefined);
}

/** Calls `work` for each host that is set up, or `onUnreadable` if its settings cannot be read. */
export function mapInstallations<T>(context: Context, work: Work<T>, onUnreadable?: OnUnreadable<T>): T[] {
  return HOSTS.flatMap((host) => mapInstallation(context, host, work, onUnreadable));
}

/** As `mapInstallations`, for one host. */
export function mapInstallation<T>(context: Context, host: Host, work: Work<T>, onUnreadable?: OnUnreadable<T>): T[] {
  try {
    const installation = readInstallation(context, host);
    return installation ? work(host, installation) : [];
  } catch (error) {
    if (!(error instanceof MemoryctlError)) throw error;
    return onUnreadable?.(host, error) ?? [];
  }
}

/** Undefined for a host that was never set up. */
function readInstallation(context: Context, host: Host): Installation | undefined {
  const target = resolveInstallTarget(context, host, {});
  const files = new SettingsFiles();
  const settings = host.setup?.settings(target) ?? [];
  // Every setup names memoryctl, so most files need not be parsed.
  if (!settings.some(({ file }) => files.open(file).text?.includes('memoryctl'))) return undefined;
  const found = settings.map((setting) => ({ setting, current: installed(files.open(setting.file), setting) }));
  const isSetUp = found.some(
    ({ setting, current }) => current !== undefined && !['sandbox', 'offline'].includes(setting.piece),
  );
  return isSetUp ? { target, files, found } : undefined;
}
