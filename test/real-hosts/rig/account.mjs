import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { CHECKOUT, HOSTS_BIN } from './install.mjs';
import { COPILOT_BIN } from './install-copilot.mjs';
import { OTHER_HOSTS_BIN } from './install-others.mjs';
import { SYSTEM_PATH, assertIsolated } from './isolation.mjs';

const PROCESS_TIMEOUT_MS = 300_000;

/** A throw-away user: a home, a git project in it, and the hosts and `memoryctl` on the PATH. */
export class Account {
  constructor({ name = `user-${randomBytes(3).toString('hex')}`, files = { 'README.md': '# ferry\n' } } = {}) {
    assertIsolated();
    // Not under the temp folder, where Codex refuses to set up a home.
    this.home = `/home/${name}`;
    this.project = `${this.home}/ferry`;
    this.env = {
      PATH: `${this.home}/bin:${HOSTS_BIN}:${OTHER_HOSTS_BIN}:${COPILOT_BIN}:${SYSTEM_PATH}`,
      HOME: this.home,
      USER: name,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      CODEX_HOME: `${this.home}/.codex`,
      CLAUDE_CONFIG_DIR: `${this.home}/.claude`,
      PI_CODING_AGENT_DIR: `${this.home}/.pi/agent`,
      GEMINI_CLI_HOME: this.home,
      COPILOT_HOME: `${this.home}/.copilot`,
      XDG_CACHE_HOME: `${this.home}/.cache`,
      XDG_CONFIG_HOME: `${this.home}/.config`,
      XDG_DATA_HOME: `${this.home}/.local/share`,
      XDG_STATE_HOME: `${this.home}/.local/state`,
      MEMORYCTL_HOME: `${this.home}/.memoryctl`,
      MEMORYCTL_EMBED: 'off',
    };
    fs.mkdirSync(this.home, { recursive: true });
    fs.mkdirSync(this.project);
    writeFiles(this.home, {
      '.gitconfig': '[user]\nname = Dev\nemail = dev@example.com\n',
      // Hosts run commands in a login shell, where /etc/profile resets the PATH.
      '.profile': `export PATH=${quote(this.env.PATH)}\n`,
      'bin/memoryctl': `#!/bin/sh\nexec node ${quote(path.join(CHECKOUT, 'dist/cli.cjs'))} "$@"\n`,
    });
    fs.chmodSync(`${this.home}/bin/memoryctl`, 0o755);
    writeFiles(this.project, files);
    const commit = 'git init -qb main && git add . && git commit -qm "Start ferry"';
    execFileSync('sh', ['-c', commit], { cwd: this.project, env: this.env });
  }

  /** Starts a program in the project folder, with this account's environment and nothing else. */
  spawn(program, args) {
    return spawn(program, args, { cwd: this.project, env: this.env, timeout: PROCESS_TIMEOUT_MS });
  }

  /** Runs a program to its end and returns what it printed. Any exit code but 0 is an error. */
  async run(program, args) {
    const child = this.spawn(program, args);
    child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}\n${stdout}${stderr}`);
    return stdout;
  }
}

/** Writes `{ relative path: content }` under a folder. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

/** Paths of all files under a folder, relative to it and sorted. */
export function listFiles(folder) {
  if (!fs.existsSync(folder)) return [];
  const names = fs.readdirSync(folder, { recursive: true });
  return names.filter((name) => fs.statSync(path.join(folder, name)).isFile()).sort();
}

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
