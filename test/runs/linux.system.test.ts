import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, newHome } from '../support/home.js';
import { appears, json, sh } from './support.js';

test('death by a real-time signal is 128 plus its number', () => {
  const { status, stdout } = newHome().cli(['run', '--quiet', '--label', 'x', ...sh('kill -36 $$')]);
  expect([status, stdout]).toEqual([164, expect.stringMatching(/^✗ x\n\[exit 164;/)]);
});

test('an argument that really holds a replacement character is passed on', () => {
  expect(newHome().cli(['run', '--', 'test', '\ufffd', '=', '\ufffd']).status).toBe(0);
});

test("zsh's process substitution reaches the command", () => {
  const { cwd, env } = newHome();
  const script = '"$@" run -- cat <(echo one) <(echo two)';
  expect(
    spawnSync('zsh', ['-fc', script, 'zsh', process.execPath, CLI], { cwd, env, encoding: 'utf8' }).stdout,
  ).toMatch(/^one\ntwo\n\[exit 0/);
});

/** As Claude Code's sandbox: only the project and a temporary folder of the host's can be written. */
function inSandbox(home, args) {
  const temp = `${home.env.TMPDIR}/claude-${process.getuid()}`;
  fs.mkdirSync(temp, { recursive: true });
  const limits = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--unshare-all', '--die-with-parent'];
  const writable = [home.cwd, temp].flatMap((folder) => ['--bind', folder, folder]);
  const options = { cwd: home.cwd, env: { ...home.env, TMPDIR: temp, CLAUDECODE: '1' }, encoding: 'utf8' };
  return ['bwrap', [...limits, ...writable, process.execPath, CLI, ...args], options];
}

test("in Claude Code's sandbox the output is cut, and its original is there inside and outside", () => {
  const home = newHome();
  home.cli(['import']);
  const { ref, text } = JSON.parse(spawnSync(...inSandbox(home, ['--json', 'run', '--', 'seq', '5000'])).stdout);
  expect(text).toContain(`memoryctl recover ${ref}`);
  expect(spawnSync(...inSandbox(home, ['recover', ref, '--lines', '2500'])).stdout).toBe('2500\n');
  expect(home.cli(['recover', ref, '--lines', '2500']).stdout).toBe('2500\n');
  expect(fs.readdirSync(home.env.TMPDIR, { recursive: true }).filter((name) => name.includes('.'))).toEqual([]);
});

test('a run that is killed with its sandbox is found from the next sandbox, but not before', async () => {
  const home = newHome();
  home.cli(['import']);
  const child = spawn(...inSandbox(home, ['run', ...sh('echo stuck; sleep 1; touch ready; sleep 100')]));
  const rows = () => JSON.parse(spawnSync(...inSandbox(home, ['--json', 'ledger'])).stdout).rows;
  await appears(home, 'ready');
  expect(rows()).toEqual([]);
  child.kill('SIGKILL');
  await once(child, 'close');
  const [{ ref }] = rows();
  expect(spawnSync(...inSandbox(home, ['recover', ref])).stdout).toBe('stuck\n');
  expect(json(home, ['ledger']).rows).toMatchObject([{ ref, exitCode: null }]);
});
