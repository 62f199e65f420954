import type { Environment } from '../core/options.js';

/** `MEMORYCTL_EMBED=off`: search is by words only, nothing is downloaded, and no process is left in the background. */
export function isEmbeddingOff({ env }: { env: Environment }): boolean {
  return /^(?:off|0|false|no)$/i.test(env.MEMORYCTL_EMBED ?? '');
}
