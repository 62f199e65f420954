import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ignoreErrors } from '../../core/errors.js';
import { obj, tryParse } from '../../core/json.js';

/**
 * Call as OpenCode 1 exits. If its package is not installed, `opencode run` tries again as it ends, and can exit with
 * the lock on that still held. Since there is a plugin, its next start would wait a minute for the lock to expire.
 */
export function releaseOwnLocks(): void {
  const folder = path.join(process.env.XDG_STATE_HOME || path.join(os.homedir(), '.local/state'), 'opencode/locks');
  for (const name of ignoreErrors(() => fs.readdirSync(folder)) ?? [])
    ignoreErrors(() => {
      const { pid, hostname } = obj(tryParse(fs.readFileSync(path.join(folder, name, 'meta.json'), 'utf8')));
      if (pid === process.pid && hostname === os.hostname()) fs.rmSync(path.join(folder, name), { recursive: true });
    });
}
