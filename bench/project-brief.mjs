// node bench/project-brief.mjs: what a new session's hook costs with 500 threads not imported, beside an empty Node.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const [ROUNDS, THREADS, TARGET] = [11, 500, 5];
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-bench-'));
const env = { PATH: process.env.PATH, HOME: home, MEMORYCTL_HOME: `${home}/store`, MEMORYCTL_EMBED: 'off' };
const [project, worktree, other] = ['project', 'worktree', 'other'].map((name) => path.join(home, name));
const git = (...args) => execFileSync('git', ['-c', 'user.name=d', '-c', 'user.email=d@example.com', ...args], { env });
for (const folder of [project, other]) git('init', '-q', '-b', 'main', folder);
git('-C', project, 'commit', '-q', '--allow-empty', '-m', 'Start');
git('-C', project, 'worktree', 'add', '-q', worktree, '-b', 'new');

/** A Codex rollout of 50 KB a turn. The three latest have 20 MB each. */
function writeRollout(number) {
  const id = `01990000-0000-7000-8000-${String(number).padStart(12, '0')}`;
  const timestamp = new Date(Date.now() - (number + 1) * 3_600_000).toISOString();
  const line = (type, payload) => `${JSON.stringify({ timestamp, type, payload })}\n`;
  const step = (call_id) =>
    line('response_item', { type: 'function_call', call_id, name: 'exec_command', arguments: '{"cmd":"cat a.py"}' }) +
    line('response_item', { type: 'function_call_output', call_id, output: 'fare = base * rate\n'.repeat(250) });
  const turn = (_, at) =>
    line('event_msg', { type: 'user_message', message: `Change fare ${at} of thread ${number}.` }) +
    Array.from({ length: 10 }, (_, index) => step(`call_${at}_${index}`)).join('') +
    line('event_msg', { type: 'agent_message', message: `Fare ${at} of ${number} is changed. `.repeat(20) });
  const meta = { id, cwd: project, git: { branch: 'main' }, base_instructions: { text: 'Be useful. '.repeat(2000) } };
  const turns = Array.from({ length: number < 3 ? 400 : 4 }, turn);
  fs.writeFileSync(
    `${home}/.codex/sessions/rollout-2026-08-19T00-00-00-${id}.jsonl`,
    line('session_meta', meta) + turns.join(''),
  );
}
fs.mkdirSync(`${home}/.codex/sessions`, { recursive: true });
for (let number = 0; number < THREADS; number++) writeRollout(number);

const hook = (cwd) => ({
  args: [path.join(import.meta.dirname, '../dist/cli.cjs'), 'hook', 'codex'],
  input: JSON.stringify({ session_id: 'bench', cwd, hook_event_name: 'SessionStart', source: 'startup' }),
  answers: cwd === project,
});
const cases = {
  'node -e 0': { args: ['-e', '0'], answers: false },
  'in their worktree': hook(project),
  'in a new worktree': hook(worktree),
  'in another project': hook(other),
};

const times = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, { args, input, answers }] of Object.entries(cases)) {
    const start = performance.now();
    const { stdout, stderr } = spawnSync(process.execPath, args, { env, input });
    times[name].push(performance.now() - start);
    if (stderr.length > 0 || stdout.includes('Fare 399 of 0') !== answers)
      throw new Error(`${name}: ${stdout}${stderr}`);
  }
}
fs.rmSync(home, { recursive: true, maxRetries: 5 });
const median = (name) => times[name].toSorted((a, b) => a - b)[ROUNDS >> 1];
for (const name of Object.keys(cases)) {
  const ratio = median(name) / median('node -e 0');
  console.log(`${name.padEnd(20)} ${median(name).toFixed(0)} ms  ${ratio.toFixed(1)}x`);
  if (ratio > TARGET) process.exitCode = 1;
}
