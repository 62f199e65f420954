import { createRequire } from 'node:module';

/**
 * Loads the JavaScript of one of the two SQLite drivers. The command line's bundles have it built in, since they then
 * start sooner: the build replaces this file (scripts/build.mjs).
 */
export const requireDriverPackage: (name: string) => unknown = createRequire(import.meta.url);
