import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, newHome } from '../support/home.js';
import { appears, eventually, json, sh } from './support.js';

/** Counts a signal for half a second after its first arrival, and says when that was. */
const COUNTER = `
  let count = 0;
  const report = () => { console.log('got', count); require('fs').writeFileSync('counted', ''); count = 0; };
  process.on(process.argv[1], () => count++ || setTimeout(report, 500));
  setInterval(() => require('fs').existsSync('stop') && process.exit(9), 20);
  require('fs').writeFileSync('ready', '');`;

test.each(['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR2'])(
  '%s reaches the command once, whether it is sent to the group or to run alone',
  async (signal) => {
    const home = newHome();
    const running = home.start(['run', '--', process.execPath, '-e', COUNTER, signal], { detached: true });
    await appears(home, 'ready');
    for (const sign of [-1, 1, -1]) {
      process.kill(sign * running.child.pid, signal);
      await appears(home, 'counted');
      fs.rmSync(`${home.cwd}/counted`);
    }
    home.write('work/stop', '');
    expect(await running).toMatchObject({ status: 9, stdout: expect.stringMatching(/^(got 1\n){3}\[exit 9;/) });
  },
);

test('a command that dies of a signal gets no line of a shell added to its output', () => {
  expect(newHome().cli(['run', ...sh('echo begun; kill -KILL $$')])).toMatchObject({
    status: 137,
    stdout: expect.stringMatching(/^begun\n\[exit 137; c_\w+\]\n$/),
    stderr: '',
  });
});

test('under nohup, the command survives a hang-up of the group and of run', async () => {
  const home = newHome();
  const command = sh('touch ready; until [ -e go ]; do sleep 0.1; done; echo finished');
  const child = spawn('nohup', [process.execPath, CLI, 'run', ...command], {
    ...{ cwd: home.cwd, env: home.env },
    ...{ stdio: 'ignore', detached: true },
  });
  const exited = once(child, 'exit');
  await appears(home, 'ready');
  for (const sign of [-1, 1]) {
    process.kill(sign * child.pid, 'SIGHUP');
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
  home.write('work/go', '');
  expect(await exited).toEqual([0, null]);
  expect(home.cli(['recover', json(home, ['ledger']).rows[0].ref]).stdout).toBe('finished\n');
});

test('killing run alone kills the command', async () => {
  const home = newHome();
  const running = home.start(['run', ...sh('sleep 0.5; echo $$ > pid; touch ready; exec sleep 100')]);
  await appears(home, 'ready');
  running.child.kill('SIGKILL');
  const pid = Number(fs.readFileSync(`${home.cwd}/pid`, 'utf8'));
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));
});

test('leading assignments set variables, and PATH among them finds the program', () => {
  const home = newHome();
  fs.chmodSync(home.write('work/a=b/greet', '#!/bin/sh\necho "$CI $WHO $1"'), 0o755);
  const words = ['CI=1', 'WHO=x=y z', `PATH=${home.cwd}/a=b`, 'greet', 'A=2'];
  expect(home.cli(['run', '--', ...words]).stdout).toMatch(/^1 x=y z A=2\n/);
  expect(json(home, ['ledger']).rows[0].command).toMatch(/^CI=1 WHO='x=y z' PATH=/);
  expect(home.cli(['run', '--', './a=b/greet', 'true']).stdout).toMatch(/^ {2}true\n/);
  expect(home.cli(['run', '--', 'CI=1']).status).toBe(2);
});

test('the command gets exactly the variables that run got, and a program rather than a builtin', () => {
  const odd = {
    'INPUT_A-B': 'x y',
    'a.b': '$(no)\n',
    'BASH_FUNC_f%%': '() { :; }',
    IFS: ':',
    SHLVL: '7',
    OLDPWD: '/no',
  };
  const home = newHome({ env: odd });
  const print = [process.execPath, '-p', 'JSON.stringify(Object.entries(process.env).sort())'];
  const bare = spawnSync(print[0], print.slice(1), { env: home.env, encoding: 'utf8' }).stdout;
  expect(home.cli(['recover', json(home, ['run', '--', ...print]).ref]).stdout).toBe(bare);
  expect(home.cli(['run', '--', 'export']).status).toBe(127);
});

test.each([
  ['argument', `exec "$@" touch "$(printf 'caf\\351')"`],
  ['variable NAME', `NAME="$(printf 'caf\\351')" exec "$@" touch ran`],
])('an %s that is not UTF-8 is refused before anything runs', (what, script) => {
  const { cwd, env } = newHome();
  expect(
    spawnSync('sh', ['-c', script, 'sh', process.execPath, CLI, 'run', '--'], { cwd, env, encoding: 'utf8' }),
  ).toMatchObject({ status: 2, stderr: expect.stringMatching(new RegExp(`The ${what} .*is not UTF-8`)) });
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('where the end of a FIFO is never reported, as on macOS, it is found all the same', () => {
  const home = newHome();
  const shim = home.write(
    'kqueue.cjs',
    `const { prototype } = require('net').Socket;
     const { push } = prototype;
     // The end that comes from the event loop is withheld.
     prototype.push = function (chunk) {
       return chunk === null && new Error().stack.includes('onStreamRead') ? false : push.call(this, chunk);
     };`,
  );
  const run = (script) =>
    home.cli(['run', ...sh(script)], { env: { ...home.env, NODE_OPTIONS: `--require ${shim}` } }).stdout;
  expect(run('echo one')).toMatch(/^one\n\[exit 0; c_\w+\]\n$/);
  expect(run('(sleep 0.05; echo late) & echo one')).not.toContain('not kept');
  expect(run('sleep 3 & echo one')).toContain('later output is not kept');
});
