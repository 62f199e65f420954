import { createRequire } from 'node:module';

/**
 * The path of memoryctl's own `cli.cjs`. The command line's bundles lie beside it and skip this look-up, which takes
 * several milliseconds: the build replaces this file (scripts/build.mjs).
 */
export function findOwnScript(): string {
  return createRequire(import.meta.url).resolve('#cli');
}
