import { createRequire } from 'node:module';
import Database from 'better-sqlite3';

export function openDatabase(source: string | Buffer, options: Database.Options): Database.Database {
  // The command line bundles better-sqlite3's JavaScript, which then cannot find its addon by itself.
  const nativeBinding = createRequire(import.meta.url).resolve('better-sqlite3/build/Release/better_sqlite3.node');
  return new Database(source, { nativeBinding, ...options });
}
