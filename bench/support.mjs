// A throw-away home, the built CLI, and ways to time it.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { downloadEnv } from '../scripts/download-env.mjs';

export const ROOT = path.join(import.meta.dirname, '..');
export const CLI = path.join(ROOT, 'dist', 'cli.cjs');
export const MODELS = path.resolve(process.env.MEMORYCTL_MODELS ?? path.join(ROOT, '.cache', 'models'));

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
export const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'));
/** The arguments of `embed` for the benchmark's `--model`. */
export const modelArguments = (model) => (model ? ['--model', fs.existsSync(model) ? path.resolve(model) : model] : []);

/** A figure. `most` or `least` is its target. */
export const times = (name, value, most, note) => ({ name, value, unit: 'x', most, note });
export const share = (name, value, least, note) => ({ name, value: 100 * value, unit: '%', least, note });

export function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** Gives `work` a new user, whose environment has nothing of the real one, and removes it afterwards. */
export async function withHome(work) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-bench-')));
  const cwd = path.join(root, 'work');
  fs.mkdirSync(cwd);
  const hybrid = {
    PATH: process.env.PATH,
    HOME: root,
    MEMORYCTL_HOME: path.join(root, 'store'),
    MEMORYCTL_MODELS: MODELS,
    CODEX_HOME: path.join(root, 'codex'),
    CLAUDE_CONFIG_DIR: path.join(root, 'claude'),
  };
  const words = { ...hybrid, MEMORYCTL_EMBED: 'off' };
  const node = (args, options) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd,
      env: words,
      maxBuffer: 1 << 30,
      ...options,
    });
    if (status !== 0) throw new Error(`node ${args.join(' ')} exited with ${status}: ${stderr}`);
    return stdout;
  };
  const home = {
    root,
    cwd,
    hybrid,
    words,
    node,
    cli: (args, options) => node([CLI, ...args], options),
    json: (args, options) => JSON.parse(home.cli(['--json', ...args], options)),
    write(name, data) {
      const file = path.join(root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.appendFileSync(file, data);
      return file;
    },
    /** Only this may download, so only this gets the certificates, whose loading slows Node's start severalfold. */
    embed(args = []) {
      return home.json(['embed', ...args], { env: { ...hybrid, ...downloadEnv } });
    },
    nodeStart: (script = '0') => median([0, 1, 2].map(() => timed(() => node(['-e', script])))),
    /** The median of a whole command's time over that of `node -e 0`, or of another `script`, taken in turns. */
    againstNode(name, most, argsFor, { runs = 11, script, ...options } = {}) {
      const pairs = Array.from({ length: runs }, (_, run) => [
        timed(() => home.cli(argsFor(run), options)),
        home.nodeStart(script),
      ]);
      return ratioOf(name, most, pairs);
    },
  };
  try {
    return await work(home);
  } finally {
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function ratioOf(name, most, pairs) {
  const [ours, base] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])).toFixed(0));
  return times(name, median(pairs.map(([a, b]) => a / b)), most, `${ours} ms to ${base} ms`);
}
