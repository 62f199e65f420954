// Times the built browser on a generated thread of 500 states: from a key to the screen that answers it, in tmux.
// It gives the CPU time of the browser's main thread too, from Linux's /proc, which load changes less.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI, env as home, project } from '../scripts/demo-home.mjs';
import { openTerminal } from '../scripts/tmux.mjs';
import { randomFrom } from './data.mjs';

const [STATES, RUNS] = [500, 5];
const WORDS = `token cache worker queue schema index migration route handler session retry timeout parser buffer stream
  client server config build deploy invoice ledger export upload search filter`.split(/\s+/);
const STEPS = [
  ['start, to the timeline with its breaks', '', 'next break'],
  ['move the cursor', 'k', '499/500'],
  ["open a state's items", '\r', /^n499 text/],
  ['diff two states', '\x7fd', /^n498 -> n499/],
  ['open the history', '\x7fl', /^History/],
  ['search by words, with the pause for typing', '/ledger250', /failed .*ledger250/],
  ['leave the search', '\x1b', /^History/],
  ['preview the merge of all 500', '\x7fg Gm', 'Would merge'],
];

const env = { ...home, MEMORYCTL_EMBED: 'off' };
const random = randomFrom(1);
const words = (amount) => Array.from({ length: amount }, () => WORDS[Math.floor(random() * WORDS.length)]).join(' ');
const file = path.join(project, 'long.jsonl');
fs.writeFileSync(file, Array.from({ length: STATES }, (_, index) => windowOf(index + 1)).join(''));
execFileSync(process.execPath, [CLI, 'import', file], { cwd: project, env });

const times = STEPS.map(() => []);
for (let run = 0; run < RUNS; run++) {
  const terminal = openTerminal([process.execPath, CLI, 'browse', '--thread', 'long'], { cwd: project, env });
  const pid = terminal.fact('pane_pid');
  let used = 0;
  try {
    for (const [index, [, keys, wanted]] of STEPS.entries()) {
      const start = performance.now();
      terminal.type(keys);
      await terminal.sees(wanted, 1);
      times[index].push({ wall: performance.now() - start, cpu: cpuOf(pid) - used });
      used = cpuOf(pid);
    }
  } finally {
    terminal.close();
  }
}
const median = (runs, field) => `${Math.round(runs.map((run) => run[field]).sort((a, b) => a - b)[RUNS >> 1])} ms`;
console.table(
  Object.fromEntries(
    STEPS.map(([name], index) => [name, { wall: median(times[index], 'wall'), cpu: median(times[index], 'cpu') }]),
  ),
);

/** Milliseconds that the main thread has run. */
function cpuOf(pid) {
  return Number(fs.readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
}

/** Five messages, five commands and a summary of 7 KB. */
function windowOf(number) {
  const bullets = (amount, text) => Array.from({ length: amount }, (_, n) => `- ${text(n)}.\n`).join('');
  const records = Array.from({ length: 5 }, (_, n) => [
    { type: 'message', role: n % 2 ? 'assistant' : 'user', text: words(20) },
    { type: 'command', command: `npm test -- ${WORDS[21 - n]}${number}`, exitCode: n ? 0 : 1, output: words(100) },
  ]).flat();
  const text = `## Constraints\n- Never touch the ${number < STATES / 2 ? 'billing tables' : 'vendor folder'}.
## Files\n${bullets(30, (n) => `src/m${number + n}/${words(1)}.ts: ${words(14)}`)}
## Decisions\n${bullets(25, () => `The ${words(16)}`)}`;
  const at = new Date(Date.UTC(2026, 0, 1, number)).toISOString();
  return [...records, { type: 'state', text }]
    .map((each) => `${JSON.stringify({ ...each, thread: 'long', at })}\n`)
    .join('');
}
