import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, jsonl, newHome, ran, user } from '../support/home.js';
import { noise, ROUNDS, seeded } from '../support/store.js';

/** A home whose folder `name` is a disk of 8 MB, mounted where only its own commands see it. */
async function homeWithSmallDisk(name) {
  const home = newHome();
  const folder = path.join(home.root, name);
  fs.mkdirSync(folder);
  const mount = 'mount -t tmpfs -o size=8m,mode=700 tmpfs "$0" && echo mounted && exec cat';
  const holder = spawn('unshare', ['--map-root-user', '--mount', 'sh', '-c', mount, folder]);
  onTestFinished(() => holder.kill());
  const [said] = await Promise.race([once(holder.stdout, 'data'), once(holder.stderr, 'data')]);
  expect(String(said), 'this test needs user namespaces').toBe('mounted\n');
  const disk = `/proc/${holder.pid}/root${folder}`;
  const enter = ['--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  const cli = (...args) =>
    spawnSync('nsenter', [...enter, process.execPath, CLI, '-C', home.cwd, ...args], {
      env: home.env,
      encoding: 'utf8',
      maxBuffer: 1 << 26,
    });
  /** Leaves this many bytes free. */
  const leave = (bytes) => {
    fs.rmSync(`${disk}/filler`, { force: true });
    const { bavail, bsize } = fs.statfsSync(disk);
    fs.writeFileSync(`${disk}/filler`, Buffer.alloc(Math.max(0, bavail * bsize - bytes)));
  };
  return { home, folder, disk, cli, leave, json: (...args) => JSON.parse(cli('--json', ...args).stdout) };
}

const REFUSED = { status: 1, stderr: expect.stringMatching(/disk (?:space|may be full)/) };

test('an import that fills the disk says so, and loses and doubles nothing', async () => {
  const { home, cli, json, leave } = await homeWithSmallDisk('store');
  const records = Array.from({ length: 30 }, (_, n) => ran(`cat ${n}`, 0, noise(n, 40_000), { thread: 'large' }));
  const file = home.write('large.jsonl', jsonl(records));
  leave(0);
  expect(cli('import', file)).toMatchObject(REFUSED);
  leave(Infinity);
  cli('import', home.write('small.jsonl', jsonl([user('acknowledged')])));
  const random = seeded('full');
  for (let round = 0; round < ROUNDS; round++) {
    leave(round && Math.floor(random() * 500_000));
    expect(cli('import', file)).toMatchObject(REFUSED);
    expect(json('recall', 'acknowledged').results).toHaveLength(1);
  }
  leave(Infinity);
  expect([json('import', file).commands, json('log', '--thread', 'large').length]).toEqual([30, 30]);
  expect(json('doctor').problems).toEqual([]);
});

test('a run on a full disk keeps its status and cuts nothing', async () => {
  const { home, cli, json, leave } = await homeWithSmallDisk('store');
  const output = noise(1, 600_000);
  const args = ['run', '--', 'sh', '-c', `cat ${home.write('output', output)}; exit 3`];
  cli('import');
  leave(50_000);
  const { status, stdout, stderr } = cli(...args);
  expect([status, stdout === output, stderr]).toEqual([3, true, expect.stringContaining('none of it was cut')]);
  leave(Infinity);
  expect([json('ledger').rows, json('doctor').problems]).toEqual([[], []]);
});

test('a forget with no room to wipe says so, and gc finishes it', async () => {
  const { home, cli, json, leave, disk } = await homeWithSmallDisk('store');
  const records = [user('zanzibarquokkax'), ran('cat a', 0, noise(1, 2_000_000), { thread: 'large' })];
  cli('import', home.write('records.jsonl', jsonl(records)));
  leave(300_000);
  expect(cli('forget', 't1', '--yes')).toMatchObject({ status: 1, stderr: expect.stringMatching(/not wiped.*gc/) });
  expect([json('recall', 'zanzibarquokkax').results, json('doctor').ok]).toEqual([[], false]);
  leave(Infinity);
  expect([json('gc').wiped, fs.readFileSync(`${disk}/memory.db`).includes('barquokk')]).toEqual([true, false]);
});

test('a clone that does not fit leaves no file', async () => {
  const { home, cli, leave, disk } = await homeWithSmallDisk('codex');
  cli('import', path.join(import.meta.dirname, '../../fixtures/demo'));
  leave(8192);
  expect(cli('repair')).toMatchObject(REFUSED);
  const files = fs.readdirSync(disk, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect([files.map((entry) => entry.name), await home.memory.threads()]).toMatchObject([['filler'], [{}]]);
});

test('a backup that does not fit leaves the earlier one', async () => {
  const { home, cli, leave, disk, folder } = await homeWithSmallDisk('backups');
  await home.importRecords([user('one')]);
  expect(cli('backup', `${folder}/memory.db`).status).toBe(0);
  const earlier = fs.readFileSync(`${disk}/memory.db`);
  leave(20_000);
  expect(cli('backup', `${folder}/memory.db`)).toMatchObject(REFUSED);
  expect([fs.readdirSync(disk).sort(), fs.readFileSync(`${disk}/memory.db`).equals(earlier)]).toEqual([
    ['filler', 'memory.db'],
    true,
  ]);
});
