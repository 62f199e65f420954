// A throw-away home with the thread of fixtures/demo, deleted at exit. Only the embedding model is kept, in .cache/models.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { downloadEnv } from './download-env.mjs';
import { ROOT } from './npm.mjs';

export const CLI = path.join(ROOT, 'dist', 'cli.cjs');
const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-demo-')));
process.on('exit', () => fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
export const project = path.join(home, 'ferry');
const passedOn = /^(?:PATH|SystemRoot|TERM|TZ|NO_COLOR|MEMORYCTL_EMBED)$/i;
export const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => passedOn.test(name))),
  ...downloadEnv,
  HOME: home,
  USERPROFILE: home,
  MEMORYCTL_HOME: path.join(home, 'store'),
  MEMORYCTL_MODELS: path.resolve(process.env.MEMORYCTL_MODELS || path.join(ROOT, '.cache', 'models')),
  CODEX_HOME: path.join(home, 'codex'),
  CLAUDE_CONFIG_DIR: path.join(home, 'claude'),
};

fs.mkdirSync(project);
placeThread();

/** The fixture was recorded in seconds, in another folder. Here it belongs to the project, and took an afternoon. */
function placeThread() {
  const fixture = path.join(ROOT, 'fixtures', 'demo');
  const name = fs.readdirSync(fixture, { recursive: true }).find((file) => file.endsWith('.jsonl'));
  const text = fs
    .readFileSync(path.join(fixture, name), 'utf8')
    .replaceAll('/home/dev/ferry', project.replaceAll('\\', '/'));
  const lines = text
    .trimEnd()
    .split('\n')
    .map((line, index, all) => {
      const timestamp = new Date(Date.now() - (all.length - index) * 45_000).toISOString();
      return `${JSON.stringify({ ...JSON.parse(line), timestamp })}\n`;
    });
  fs.mkdirSync(path.dirname(path.join(env.CODEX_HOME, name)), { recursive: true });
  fs.writeFileSync(path.join(env.CODEX_HOME, name), lines.join(''));
}
