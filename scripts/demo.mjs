// Tells the whole story on fixtures/demo, in a throw-away home.
import { spawnSync } from 'node:child_process';
import { CLI, env, project } from './demo-home.mjs';

step(
  'A Codex thread has been compacted seven times, and now proposes what it already tried. Where did it lose memory?',
  'status',
);
// A search embeds for only a moment itself, too little on a slow machine. Offline, this fails and the demo goes on by words.
spawnSync(process.execPath, [CLI, 'embed'], { cwd: project, env, stdio: ['ignore', 'ignore', 'inherit'] });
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
step('Repair the thread: the last good state, the newest, and what only the summaries between them knew.', 'repair');
const { ref } = JSON.parse(memoryctl(['--json', 'repair'], 'pipe'));
step('This is the memory that the new thread starts with, after your messages.', 'show', ref);
step('The loss is marked as repaired.', 'status');
step('Pass the work to another agent.', 'handoff', '--purpose', 'Get the auth tests green', '-o', 'bundle.json');
step('Here that is Claude Code.', 'clone', 'bundle.json', '--to', 'claude');
console.log(
  '\nThe demo home is deleted now, so its clones cannot be resumed. `npm run test:hosts` resumes clones in the real agents.',
);

function step(caption, ...args) {
  console.log(`\n# ${caption}\n$ memoryctl ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
  memoryctl(args, 'inherit');
}

function memoryctl(args, output) {
  const { status, stdout } = spawnSync(process.execPath, [CLI, ...args], {
    cwd: project,
    env,
    stdio: ['ignore', output, 'inherit'],
  });
  if (status !== 0) process.exit(status ?? 1);
  return String(stdout);
}
