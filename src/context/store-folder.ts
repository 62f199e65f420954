import path from 'node:path';
import type { Environment } from '../core/options.js';
import { userHome } from '../io/files.js';

export function storeFolder(cwd: string, env: Environment): string {
  return path.resolve(cwd, env.MEMORYCTL_HOME || path.join(dataFolder(env), 'memoryctl'));
}

function dataFolder(env: Environment): string {
  if (process.platform === 'win32') return env.LOCALAPPDATA || path.join(userHome(env), 'AppData', 'Local');
  if (process.platform === 'darwin') return path.join(userHome(env), 'Library', 'Application Support');
  return env.XDG_DATA_HOME || path.join(userHome(env), '.local', 'share');
}
