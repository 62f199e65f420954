import fs from 'node:fs';
import { onTestFinished } from 'vitest';
import { openTerminal } from '../../scripts/tmux.mjs';
import { CLI } from './home.js';

/** A shell in a real terminal, in the home's project, with `memoryctl` on its path. Closed when the test ends. */
export function openShell(home, argv = ['sh'], { cli = CLI, node = process.execPath, ...size } = {}) {
  fs.chmodSync(home.write('bin/memoryctl', `#!/bin/sh\nexec '${node}' '${cli}' "$@"\n`), 0o755);
  const env = { ...home.env, PATH: `${home.root}/bin:${home.env.PATH}` };
  const terminal = openTerminal(['env', `PATH=${env.PATH}`, ...argv], { cwd: home.cwd, env, ...size });
  onTestFinished(terminal.close);
  return terminal;
}

/** Starts the browser. When it ends, the shell prints its exit status. */
export async function openBrowser(home, args = '', options = {}) {
  const terminal = openShell(home, ['sh'], options);
  terminal.type(`memoryctl browse ${args}; echo "status $?"\r`);
  await terminal.sees('q quit');
  return terminal;
}
