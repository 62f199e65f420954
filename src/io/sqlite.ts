import { createRequire } from 'node:module';
import path from 'node:path';
import type Database from 'better-sqlite3';
import { errorCode, MemoryctlError, errorMessage } from '../core/errors.js';
import { requireDriverPackage } from './driver-package.js';

/**
 * better-sqlite3 13 ships its binaries, but they need Node-API 10 (Node 22.14) and crash an older Node. There,
 * version 12 is used, an optional dependency that is compiled on install.
 */
const PREBUILT = Number(process.versions.napi) >= 10;

let driver: ReturnType<typeof loadDriver> | undefined;

export function openDatabase(source: string | Buffer, options: Database.Options): Database.Database {
  driver ??= loadDriver();
  // Bundled, the driver's JavaScript cannot find its addon by itself. It takes a loaded one, whatever its types say.
  return new driver.Connection(source, { nativeBinding: driver.addon as string, ...options });
}

function loadDriver(): { Connection: typeof Database; addon: unknown } {
  const name = PREBUILT ? 'better-sqlite3' : 'better-sqlite3-12';
  const require = createRequire(import.meta.url);
  try {
    const folder = path.dirname(require.resolve(`${name}/package.json`));
    const addon: unknown = PREBUILT
      ? (require(path.join(folder, 'lib/binding.js')) as { getBinding(): unknown }).getBinding()
      : require(path.join(folder, 'build/Release/better_sqlite3.node'));
    return { Connection: requireDriverPackage(name) as typeof Database, addon };
  } catch (error) {
    const system = `Node ${process.version} (${process.platform}-${process.arch})`;
    throw new MemoryctlError(`SQLite does not load on ${system}.`, {
      fix: `${explainFailure(error)} Your store is untouched.`,
      cause: error,
    });
  }
}

function explainFailure(error: unknown): string {
  const missing = errorCode(error) === 'MODULE_NOT_FOUND';
  const refusal = `Its binary was refused: ${errorMessage(error).replace(/\s+/g, ' ').replace(/\.$/, '')}.`;
  if (PREBUILT) {
    return missing
      ? 'The package better-sqlite3 is missing, or has no binary for this system. Install memoryctl again; the binaries are for x64 and arm64 Linux, macOS and Windows.'
      : `${refusal} Install memoryctl again if the file is damaged. On Linux it needs musl, or glibc 2.34 or later.`;
  }
  const cause = missing ? 'This Node needs it compiled on install, and that did not happen.' : refusal;
  return `${cause} Use Node 22.14 or later, which needs no compiler, or install memoryctl again under this Node, with Python, make and a C++ compiler and without --ignore-scripts.`;
}
