import os from 'node:os';
import { defineConfig } from 'vitest/config';
import { DRIVER } from './scripts/sqlite.mjs';

// A test that imports better-sqlite3 gets the version that works on this Node.
const alias = [{ find: /^better-sqlite3$/, replacement: DRIVER }];
const project = (name, test) => ({ test: { name, alias, ...test } });
const globalSetup = 'test/support/require-tools.ts';

/** The layers that do no I/O. Their tests need no build, model or system tool. */
const PURE = 'test/{core,filters,merge,states}';
// The other unit tests start `sh`, or expect POSIX's paths, signals and file modes.
const onWindows = process.platform === 'win32';
if (onWindows) console.warn(`On Windows, only the tests in ${PURE} run. The others need Linux or macOS.`);

export default defineConfig({
  test: {
    // The default leaves one core free, which is half of a small machine.
    maxWorkers: os.availableParallelism(),
    projects: [
      project('quick', { include: [`${PURE}/**/*.test.ts`], isolate: false, testTimeout: 120_000 }),
      project('unit', {
        globalSetup: 'test/support/hide-tools.ts',
        include: onWindows ? [] : ['test/**/*.test.ts'],
        exclude: [`${PURE}/**`, 'test/real-hosts/**', 'test/package/**', 'test/windows/**', '**/*.system.test.ts'],
        testTimeout: 120_000,
        hookTimeout: 120_000,
      }),
      project('system', {
        globalSetup,
        include: ['test/**/*.system.test.ts'],
        testTimeout: 120_000,
        hookTimeout: 120_000,
      }),
      project('windows', {
        include: ['test/windows/**/*.test.ts'],
        fileParallelism: false,
        testTimeout: 180_000,
        hookTimeout: 180_000,
      }),
      project('hosts', {
        include: ['test/real-hosts/**/*.test.ts'],
        fileParallelism: false,
        testTimeout: 600_000,
        hookTimeout: 600_000,
      }),
      project('package', {
        globalSetup,
        include: ['test/package/**/*.test.ts'],
        testTimeout: 1_200_000,
        hookTimeout: 1_200_000,
      }),
    ],
  },
});
