import path from 'node:path';
import { homeOf, type Environment } from '../io/files.js';

export function storeFolder(cwd: string, env: Environment): string {
  return path.resolve(cwd, env.MEMORYCTL_HOME || path.join(dataFolder(env), 'memoryctl'));
}

function dataFolder(env: Environment): string {
  if (process.platform === 'win32') return env.LOCALAPPDATA || path.join(homeOf(env), 'AppData', 'Local');
  if (process.platform === 'darwin') return path.join(homeOf(env), 'Library', 'Application Support');
  return env.XDG_DATA_HOME || path.join(homeOf(env), '.local', 'share');
}
