import type { Context } from '../context/context.js';
import type { ThreadKey } from '../core/records.js';
import { resolveHome } from '../hosts/host.js';
import { findHost } from '../hosts/index.js';

/** The file from which a host imports a clone, if it uses one. It is not a transcript, and it stays afterwards. */
export function stagedFiles(context: Context, { host, id }: ThreadKey): string[] {
  const owner = findHost(host);
  const file = owner?.clones.staged?.(resolveHome(owner, context), id);
  return file ? [file] : [];
}
