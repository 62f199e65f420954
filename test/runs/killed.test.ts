import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { newHome } from '../support/home.js';
import { appears, eventually, json, sh } from './support.js';

const journals = (home) => fs.readdirSync(home.env.MEMORYCTL_HOME).filter((name) => name.startsWith('running-'));

/** Starts a run that prints `output` and hangs, and waits until its journal has the last line. */
async function startHanging(home, output) {
  home.write('work/output', output);
  const running = home.start(['run', ...sh('cat output; echo hangs in test_upsert; touch ready; sleep 100')], {
    detached: true,
  });
  await appears(home, 'ready');
  await eventually(() => {
    const folder = `${home.env.MEMORYCTL_HOME}/${journals(home)[0]}`;
    const rawParts = fs.readdirSync(folder).filter((name) => name.endsWith('.raw'));
    expect(rawParts.map((name) => fs.readFileSync(`${folder}/${name}`)).join()).toContain('upsert');
  });
  return { running };
}

test.each([0, 5_500_000])('a run that is killed with its group after %i bytes keeps its output', async (size) => {
  const home = newHome();
  const output = randomBytes(size / 2)
    .toString('hex')
    .replace(/.{100}/g, '$&\n');
  const { running } = await startHanging(home, output);
  process.kill(-running.child.pid, 'SIGKILL');
  await running;

  const { rows } = json(home, ['ledger']);
  expect(rows).toMatchObject([{ exitCode: null, command: expect.stringContaining('cat output') }]);
  const { stdout, stderr } = home.cli(['recover', rows[0].ref]);
  expect(stdout === `${output}hangs in test_upsert\n`).toBe(true);
  expect(stderr).toContain('was not seen to end');
  expect(json(home, ['recall', 'test_upsert']).results[0].ref).toBe(rows[0].ref);
  expect(journals(home)).toEqual([]);
});

test('a run that still lives is left alone, and leaves no journal when it ends', async () => {
  const home = newHome();
  const { running } = await startHanging(home, '');
  expect(json(home, ['ledger']).rows).toEqual([]);
  process.kill(-running.child.pid, 'SIGTERM');
  await running;
  expect(journals(home)).toEqual([]);
  expect(json(home, ['ledger']).rows).toMatchObject([{ exitCode: 143 }]);
});

test('a link in a journal is not followed', async () => {
  const home = newHome();
  const { running } = await startHanging(home, '');
  process.kill(-running.child.pid, 'SIGKILL');
  await running;
  const part = `${home.env.MEMORYCTL_HOME}/${journals(home)[0]}/0.raw`;
  fs.rmSync(part);
  fs.symlinkSync(home.write('private.txt', 'not for the agent'), part);
  const { stdout, stderr } = home.cli(['--json', 'ledger']);
  expect([JSON.parse(stdout).rows, stderr]).toEqual([[], expect.stringContaining('Cannot save the killed run')]);
});
