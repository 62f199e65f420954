import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { downloadEnv } from '../../scripts/download-env.mjs';
import { openMemory } from '../../src/index.js';
import { killProcessesIn } from './processes.js';

export const ROOT = path.join(import.meta.dirname, '..', '..');
export const CLI = path.join(ROOT, 'dist', 'cli.cjs');
export const MODELS = process.env.MEMORYCTL_MODELS ?? path.join(ROOT, '.cache', 'models');

/** Where each host's home is in a throw-away user's. Those with no variable below follow `HOME`. */
export const HOST_HOMES = {
  codex: 'codex',
  claude: 'claude',
  pi: '.pi/agent',
  opencode: '.local/share/opencode',
  gemini: '.gemini',
  copilot: '.copilot',
};

export const jsonl = (records) =>
  records.map((each) => `${typeof each === 'string' ? each : JSON.stringify(each)}\n`).join('');

/** A throw-away user, with an environment that inherits nothing from the real one. Removed when the test ends. */
export function newHome({ embed = false, env: extra = {} } = {}) {
  const root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-test-')));
  const cwd = path.join(root, 'work');
  for (const name of ['work', 'tmp']) fs.mkdirSync(path.join(root, name));
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    TMPDIR: path.join(root, 'tmp'),
    ...(process.platform === 'win32' && { USERPROFILE: root, TEMP: path.join(root, 'tmp') }),
    MEMORYCTL_HOME: path.join(root, 'store'),
    CODEX_HOME: path.join(root, 'codex'),
    CLAUDE_CONFIG_DIR: path.join(root, 'claude'),
    ...(embed ? { ...downloadEnv, MEMORYCTL_MODELS: MODELS } : { MEMORYCTL_EMBED: 'off' }),
    ...extra,
  };
  const warnings = [];
  let memory;
  const remove = () => {
    memory?.close();
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  };
  onTestFinished(async () => {
    await killProcessesIn(root);
    remove();
  });

  const write = (name, data) => {
    const file = path.resolve(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, data);
    return file;
  };
  const home = {
    root,
    cwd,
    env,
    warnings,
    write,
    remove,
    get memory() {
      memory ??= openMemory({ cwd, env, onWarning: (message) => warnings.push(message) });
      return memory;
    },
    /** Copies a fixture into a host's home, moving its threads into this home's project. */
    place(fixture, host = HOST_HOMES[fixture] ?? 'codex') {
      for (const name of fixtureFiles(fixture)) {
        const text = fs
          .readFileSync(path.join(ROOT, 'fixtures', fixture, name), 'utf8')
          .replaceAll('/home/dev/ferry', cwd.replaceAll('\\', '/'));
        if (name.endsWith('.sql')) new Database(write(path.join(host, 'opencode.db'), '')).exec(text).close();
        else write(path.join(host, name), text);
      }
      return home;
    },
    importRecords: (records, options) => home.memory.import([write('records.jsonl', jsonl(records))], options),
    cli: (args, options = {}) =>
      spawnSync(process.execPath, [CLI, ...args], {
        cwd,
        env,
        encoding: 'utf8',
        maxBuffer: 1 << 28,
        timeout: 100_000,
        ...options,
      }),
    /** Runs the CLI in the background. The promise of its end also has the child, and its output so far. */
    start(args, options = {}) {
      const child = spawn(process.execPath, [CLI, ...args], {
        cwd,
        env,
        stdio: ['ignore', 'pipe', 'pipe'],
        ...options,
      });
      const output = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr'])
        child[name].on('data', (data) => {
          output[name] += data;
        });
      return Object.assign(
        once(child, 'close').then(([status]) => ({ status, ...output })),
        { child, output },
      );
    },
    git: (...args) =>
      execFileSync('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], {
        cwd,
        env,
        stdio: 'ignore',
      }),
  };
  return home;
}

export function fixtureFiles(fixture) {
  const folder = path.join(ROOT, 'fixtures', fixture);
  const files = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return files.filter((name) => name !== 'expected.json' && fs.statSync(path.join(folder, name)).isFile()).sort();
}

export const expectedOf = (fixture) =>
  JSON.parse(fs.readFileSync(path.join(ROOT, 'fixtures', fixture, 'expected.json'), 'utf8')).threads;

export const userTexts = (log) => log.filter((each) => each.role === 'user').map((each) => each.text);
export const commandsIn = (log) =>
  log.filter((each) => each.type === 'command').map((each) => [each.command, each.exitCode]);
export const textOf = (bytes) => Buffer.from(bytes).toString();

export const user = (text, more = {}) => ({ type: 'message', thread: 't1', role: 'user', text, ...more });
export const agent = (text, more = {}) => ({ type: 'message', thread: 't1', role: 'assistant', text, ...more });
export const ran = (command, exitCode, output = '', more = {}) => ({
  type: 'command',
  thread: 't1',
  command,
  exitCode,
  output,
  ...more,
});
export const summary = (text, more = {}) => ({ type: 'state', thread: 't1', text, ...more });
