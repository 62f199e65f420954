// Imports a generated Codex rollout of several GB, and prints the time and the peak memory. Usage: [GB, default 3]
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const BYTES = Number(process.argv[2] ?? 3) * 1e9;
const CLI = path.join(import.meta.dirname, '..', 'dist', 'cli.cjs');
const THREAD = '01990000-0000-7000-8000-0000000000c0';
const root = fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-bench-'));
const hex = (seed, length) =>
  createHash('shake256', { outputLength: length / 2 })
    .update(String(seed))
    .digest('hex');
const source = (seed, lines) =>
  Array.from(
    { length: lines },
    (_, n) => `  const value${n} = await load("part ${(seed * 31 + n) % 997}", { retry: true });`,
  ).join('\n');

try {
  const file = path.join(root, 'codex', 'sessions', `rollout-2026-08-19T00-00-00-${THREAD}.jsonl`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = fs.openSync(file, 'w');
  let written = 0;
  const write = (type, payload) => {
    written += fs.writeSync(descriptor, `${JSON.stringify({ timestamp: '2026-08-19T00:00:00Z', type, payload })}\n`);
  };
  const exec = (seed, cmd, code, output) => {
    const call_id = `call_${hex(seed, 24)}`;
    write('response_item', {
      type: 'function_call',
      call_id,
      name: 'exec_command',
      arguments: JSON.stringify({ cmd }),
    });
    const text = `Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${output}`;
    write('response_item', { type: 'function_call_output', call_id, output: text });
  };
  write('session_meta', { id: THREAD, cwd: root, cli_version: '0.150.0', source: 'cli', model_provider: 'openai' });
  for (let turn = 0; written < BYTES; turn++) {
    write('event_msg', {
      type: 'task_started',
      turn_id: hex(turn, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
    });
    write('event_msg', { type: 'user_message', message: `Now mend part ${turn} of the loader.` });
    write('response_item', { type: 'reasoning', encrypted_content: hex(turn, 20_000) });
    for (let n = 0; n < 4; n++)
      exec(`${turn} ${n}`, `cat src/part${turn}-${n}.ts`, 0, `// ${turn}\n${source(turn + n, 150)}`);
    exec(turn, 'npm test', turn % 2, `part ${turn}\n${source(turn, turn % 500 ? 20 : 24_000)}`);
    write('event_msg', { type: 'agent_message', message: `Part ${turn} is mended.` });
    const state = { type: 'compaction', encrypted_content: hex(turn, turn % 100 ? 2 : 40_000) };
    if (turn % 100 === 0) write('compacted', { message: '', replacement_history: [state] });
  }
  fs.closeSync(descriptor);

  const report = path.join(root, 'report.cjs');
  fs.writeFileSync(report, "process.on('exit', () => console.log(process.resourceUsage().maxRSS));");
  const env = {
    HOME: root,
    CODEX_HOME: path.join(root, 'codex'),
    MEMORYCTL_HOME: path.join(root, 'store'),
    MEMORYCTL_EMBED: 'off',
  };
  const started = Date.now();
  const { stdout, stderr, status } = spawnSync(process.execPath, ['--require', report, CLI, 'import'], {
    cwd: root,
    env,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(stderr);
  const [summary, peak] = stdout.trim().split('\n');
  const stored = fs.statSync(path.join(root, 'store', 'memory.db')).size;
  console.log(summary);
  console.log(
    `${(written / 1e9).toFixed(1)} GB in ${Math.round((Date.now() - started) / 1000)} s; peak memory ${Math.round((peak * 1024) / 1e6)} MB; store ${Math.round(stored / 1e6)} MB`,
  );
} finally {
  fs.rmSync(root, { recursive: true, force: true });
}
