import fs from 'node:fs';
import { expect, test } from 'vitest';
import { newHome } from '../support/home.js';

test('a Codex that never answers is ended, with its children', async () => {
  const home = newHome().place('demo');
  home.env.CODEX_BIN = home.write('program', '#!/bin/sh\nsleep 300 & echo $! > "$HOME/child"; echo not json; wait\n');
  fs.chmodSync(home.env.CODEX_BIN, 0o755);
  await expect(home.memory.checkpoint({ timeout: 2 })).rejects.toThrow('did not finish within 2 seconds');
  const stat = `/proc/${fs.readFileSync(`${home.root}/child`, 'utf8').trim()}/stat`;
  await expect.poll(() => !fs.existsSync(stat) || / Z /.test(fs.readFileSync(stat, 'utf8'))).toBe(true);
});
