// node bench/hook.mjs: what a hook with nothing to do costs, beside an empty Node. Build first.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const ROUNDS = 61;
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-bench-'));
const env = {
  HOME: home,
  MEMORYCTL_HOME: `${home}/store`,
  CODEX_HOME: `${home}/codex`,
  CLAUDE_CONFIG_DIR: `${home}/claude`,
};
const hook = (fields) => ({
  args: [path.join(import.meta.dirname, '../dist/cli.cjs'), 'hook', 'claude'],
  input: JSON.stringify({ session_id: 'bench', transcript_path: `${home}/bench.jsonl`, cwd: home, ...fields }),
});
const cases = {
  'node -e 0': { args: ['-e', '0'] },
  'a prompt': hook({ hook_event_name: 'UserPromptSubmit', prompt: 'Go on.' }),
  'a short command': hook({
    hook_event_name: 'PostToolUse',
    tool_name: 'Bash',
    tool_use_id: 'call',
    tool_input: { command: 'echo done' },
    tool_response: { stdout: 'done' },
    duration_ms: 5,
  }),
};

// The cases take turns, so that a change in the machine's load falls on all alike.
const times = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, { args, input }] of Object.entries(cases)) {
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, { env, input });
    if (status !== 0 || stderr.length > 0) throw new Error(`${name}: exit ${status} ${stderr}`);
    times[name].push(performance.now() - start);
  }
}
fs.rmSync(home, { recursive: true, maxRetries: 5 });
const median = (name) => times[name].toSorted((a, b) => a - b)[ROUNDS >> 1];
for (const name of Object.keys(cases))
  console.log(`${name.padEnd(16)} ${median(name).toFixed(0)} ms  ${(median(name) / median('node -e 0')).toFixed(2)}x`);
