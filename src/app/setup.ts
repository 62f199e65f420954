import type { Context } from '../context/context.js';
import { MemoryctlError } from '../core/errors.js';
import type { Host } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import { listInstalledHosts, listSetUpHosts } from '../setup/installed.js';
import { setup } from '../setup/set-up-host.js';
import type { Setup, SetupOptions } from '../setup/types.js';

/** The hosts that `setup` acts on when none is named. */
export function chooseHosts(context: Context, { remove }: SetupOptions): Host[] {
  const wanted = new Set([...listInstalledHosts(context), ...(remove ? listSetUpHosts(context) : [])]);
  if (wanted.size > 0) return [...wanted];
  const names = HOSTS.map(({ name }) => name).join(', ');
  throw new MemoryctlError(
    `Found no agent: none of ${names} is on the PATH or has a home folder here. Install one, or name it: memoryctl setup <host>`,
  );
}

/** Every host's edits are worked out before any file is written. An option goes to the hosts that can take it. */
export function setupEach(context: Context, hosts: Host[], options: SetupOptions): Setup[] {
  const isTaken = hosts.some((host) => host.setup?.replacesOutput);
  const run = (host: Host, dryRun: boolean): Setup => {
    const filterOutput = options.filterOutput && (host.setup?.replacesOutput || !isTaken);
    return setup(context, host.name, { ...options, filterOutput, dryRun });
  };
  const planned = hosts.map((host) => run(host, true));
  return options.dryRun ? planned : hosts.map((host) => run(host, false));
}
