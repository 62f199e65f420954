// Makes a checkout ready to run, whatever was done in it before.
import { isInstalled, npm } from './npm.mjs';

if (isInstalled('vitest') && isInstalled('better-sqlite3/build/Release/better_sqlite3.node')) {
  await import('./build.mjs');
} else {
  console.log('Installing dependencies. Where SQLite has to be compiled, this takes a few minutes.');
  npm('ci', '--include=dev');
}
