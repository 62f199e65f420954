// Tells the whole story on fixtures/demo, in a throw-away home. Only the embedding model is kept, in .cache/models.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ROOT } from './npm.mjs';

const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-demo-')));
process.on('exit', () => fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
const project = path.join(home, 'ferry');
const passedOn = /^(?:PATH|SystemRoot|TERM|TZ|NO_COLOR|NODE_EXTRA_CA_CERTS|HF_ENDPOINT|MEMORYCTL_EMBED)$/i;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => passedOn.test(name))),
  HOME: home,
  MEMORYCTL_HOME: path.join(home, 'store'),
  MEMORYCTL_MODELS: path.resolve(process.env.MEMORYCTL_MODELS || path.join(ROOT, '.cache', 'models')),
  CODEX_HOME: path.join(home, 'codex'),
  CLAUDE_CONFIG_DIR: path.join(home, 'claude'),
};

fs.mkdirSync(project);
placeThread();
step(
  'A Codex thread has been compacted seven times, and now proposes what it already tried. Where did it lose memory?',
  'status',
);
step('Get one fact back.', 'recall', 'did we try redis');
step(
  'Search works by meaning too: the thread never says "database" or "down".',
  'recall',
  'database is down',
  '--limit',
  '1',
);
step('With no words, recall prints what an agent needs to carry on.', 'recall');
step('What did one summary drop?', 'diff', 'n5', 'n6');
step(
  'Repair the thread: the last good state, the newest, and what only the summaries between them knew.',
  'merge',
  'n3',
  'n7',
);
const { ref } = JSON.parse(memoryctl(['--json', 'merge', 'n3', 'n7'], 'pipe'));
step('This is the memory that the new thread starts with, after your messages.', 'show', ref);
step('The loss is marked as repaired.', 'status');
console.log(
  '\nThe demo home is deleted now, so its clone cannot be resumed. `npm run test:hosts` resumes clones in the real agents.',
);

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

function step(caption, ...args) {
  console.log(`\n# ${caption}\n$ memoryctl ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
  memoryctl(args, 'inherit');
}

function memoryctl(args, output) {
  const cli = path.join(ROOT, 'dist', 'cli.cjs');
  const { status, stdout } = spawnSync(process.execPath, [cli, ...args], {
    cwd: project,
    env,
    stdio: ['ignore', output, 'inherit'],
  });
  if (status !== 0) process.exit(status ?? 1);
  return String(stdout);
}
