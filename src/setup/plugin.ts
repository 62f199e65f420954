/** Whether a host has our plugin, and why that would not work. */
import type { Context } from '../context/context.js';
import { MemoryctlError } from '../core/errors.js';
import type { Json } from '../core/json.js';
import type { Host } from '../hosts/host.js';
import type { Obstacle } from '../hosts/setup.js';
import { findProgram } from '../io/files.js';
import { SettingsFiles, resolveInstallTarget } from './install-target.js';

/** False too if the host's settings cannot be read. */
export function hasPlugin(context: Context, host: Host): boolean {
  try {
    return host.setup?.plugin?.isEnabled(resolveInstallTarget(context, host, {}), makeReader()) ?? false;
  } catch (error) {
    if (error instanceof MemoryctlError) return false;
    throw error;
  }
}

export function findPluginObstacles(context: Context, host: Host): Obstacle[] {
  const [target, read] = [resolveInstallTarget(context, host, {}), makeReader()];
  const missing: Obstacle = {
    piece: 'hooks',
    problem: 'The plugin starts the memoryctl that is on the PATH, and there is none.',
    fix: `Put it there, or use: memoryctl setup ${host.name}`,
  };
  return [
    ...(findProgram('memoryctl', context.env) ? [] : [missing]),
    // A plugin cannot change the sandbox, and works without that.
    ...(host.setup?.obstacles?.(target, read) ?? []).filter(({ piece }) => piece !== 'sandbox'),
    ...(host.setup?.plugin?.obstacles?.(target, read) ?? []),
  ];
}

function makeReader(): (file: string) => Json {
  const files = new SettingsFiles();
  return (file) => files.open(file).parse();
}
