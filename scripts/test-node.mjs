// Runs the unit tests under another Node, by default the newest: npm run test:node -- [20|22|24|26] [vitest's arguments]
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { ROOT } from './npm.mjs';
import { fetchNode, NEWEST_NODE } from './other-nodes.mjs';

const args = process.argv.slice(2);
const node = fetchNode(/^\d+$/.test(args[0]) ? args.shift() : NEWEST_NODE);
const env = { ...process.env, PATH: [path.dirname(node), process.env.PATH].join(path.delimiter) };
for (const command of [
  ['--version'],
  ['scripts/compile-sqlite.mjs'],
  ['node_modules/vitest/vitest.mjs', 'run', '--project', 'quick', '--project', 'unit', ...args],
]) {
  const { status } = spawnSync(node, command, { cwd: ROOT, env, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
