import { defineConfig } from 'vitest/config';

const project = (name, test) => ({ test: { name, ...test } });

export default defineConfig({
  test: {
    projects: [
      project('unit', {
        include: ['test/**/*.test.ts'],
        exclude: ['test/real-hosts/**', 'test/package/**'],
        testTimeout: 120_000,
        hookTimeout: 120_000,
      }),
      project('hosts', {
        include: ['test/real-hosts/**/*.test.ts'],
        fileParallelism: false,
        testTimeout: 600_000,
        hookTimeout: 600_000,
      }),
      project('package', { include: ['test/package/**/*.test.ts'], testTimeout: 1_200_000, hookTimeout: 1_200_000 }),
    ],
  },
});
