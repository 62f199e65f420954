// Runs before the unit tests, which must pass with only Node and git. A machine that has more would not show a lapse.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const HIDDEN = ['bwrap', 'fish', 'nsenter', 'python3', 'script', 'setsid', 'tmux', 'unshare', 'wine', 'zsh', 'zstd'];
const REFUSAL = '#!/bin/sh\necho "${0##*/} is only for *.system.test.ts" >&2\nexit 127\n';

export function setup(project) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-hidden-'));
  for (const name of HIDDEN) fs.writeFileSync(path.join(folder, name), REFUSAL, { mode: 0o755 });
  project.config.env = { ...project.config.env, PATH: [folder, process.env.PATH].join(path.delimiter) };
  return () => fs.rmSync(folder, { recursive: true });
}
