import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { HOSTS } from '../../src/hosts/index.js';
import { exec, replied, typed, writeRollout } from '../support/codex.js';
import { agent, newHome, textOf, user } from '../support/home.js';
import {
  expectSound,
  filesHolding,
  noise,
  ROUNDS,
  seeded,
  storeFile,
  visible,
  withDatabase,
} from '../support/store.js';

const PRELOAD = `--require ${JSON.stringify(path.join(import.meta.dirname, 'die.cjs'))}`;
const dying = (home, args, step, env = {}) =>
  home.cli(args, { env: { ...home.env, NODE_OPTIONS: PRELOAD, DIE_AT: step, ...env } });

/** Runs the command to its end in `home`, and gives some of its steps: seeded ones, and the last. */
function momentsOf(home, args) {
  const steps = Number(/^steps (\d+)$/m.exec(dying(home, args, '').stderr)[1]);
  const random = seeded(args[0]);
  const rounds = Math.min(steps, ROUNDS);
  // One from each equal stretch, so that a few rounds still reach every part of the work.
  const moments = Array.from({ length: rounds }, (_, round) => 1 + Math.floor(((round + random()) * steps) / rounds));
  return [...new Set([...moments, steps])];
}

function kill(home, args, step, env) {
  expect(dying(home, args, step, env).signal, `step ${step}`).toBe('SIGKILL');
}

test('an import that is killed at any step loses nothing and doubles nothing', async () => {
  const whole = newHome().place('codex').place('claude');
  const moments = momentsOf(whole, ['import']);
  const expected = await visible(whole);
  for (const step of moments) {
    const home = newHome({ env: { ...whole.env, MEMORYCTL_HOME: path.join(whole.root, `store-${step}`) } });
    kill(home, ['import'], step);
    await expectSound(home);
    expect(await visible(home), `step ${step}`).toEqual(expected);
    expect((await home.memory.gc()).unplaced).toBe(0);
  }
});

test('nor does one that is killed by the clock, again and again, between its batches', async () => {
  const home = newHome();
  const turns = Array.from({ length: 1500 }, (_, n) => [
    typed(`ask ${n}`),
    ...exec(`c${n}`, `cat f${n}`, 0, noise(n, 12_000)),
  ]);
  writeRollout(home, turns);
  const started = Date.now();
  const whole = newHome({ env: { CODEX_HOME: home.env.CODEX_HOME } });
  await whole.start(['import']);
  const [duration, random] = [Date.now() - started, seeded('clock')];
  for (let round = 0; round < ROUNDS; round++) {
    const run = home.start(['import']);
    await setTimeout(random() * duration * 0.8);
    run.child.kill('SIGKILL');
    await run;
  }
  await home.memory.gc();
  expect(await home.memory.log()).toEqual(await whole.memory.log({ thread: '00c0' }));
  await expectSound(home);
});

test('a run that is killed at any step keeps what it had read, once, and earlier ones stay', async () => {
  const home = newHome();
  const outputOf = (step) => noise(step, 2_500_000);
  const argsFor = (step) => ['run', '--', 'cat', home.write(`output-${step}`, outputOf(step))];
  await home.memory.threads(); // or the first run would also record the project, in steps that no other has
  const moments = momentsOf(home, argsFor(0));
  for (const step of moments) {
    kill(home, argsFor(step), step);
    await home.memory.ledger(); // or the next run would die while it takes this one in
  }
  const { rows } = await home.memory.ledger();
  const steps = rows.map(({ command }) => Number(/\d+$/.exec(command)[0]));
  // The first two steps write the journal's header, before any output is kept.
  expect(steps.toReversed()).toEqual([0, ...moments.filter((step) => step > 2)]);
  expect(new Set(rows.map(({ exitCode }) => exitCode))).toEqual(new Set([0, null]));
  for (const [index, { ref, exitCode }] of rows.entries()) {
    const [kept, whole] = [textOf(await home.memory.recover(ref)), outputOf(steps[index])];
    expect(exitCode === null ? whole.startsWith(kept) : whole === kept).toBe(true);
  }
  expect(await home.memory.log()).toHaveLength(rows.length);
  await expectSound(home);
});

test.each([
  ['demo', '3c10ec1c'],
  ['claude', 'a3da001b'],
])(
  'a merge of the %s thread that is killed shows no half-written clone, and the next writes one',
  async (fixture, thread) => {
    const args = ['repair', '--thread', thread];
    const prepare = async () => {
      const home = newHome().place(fixture);
      await home.memory.import();
      return home;
    };
    const host = HOSTS.find(({ name }) => name === (fixture === 'demo' ? 'codex' : 'claude'));
    const filesOf = (home) => host.discover(host.home(home.env)).flatMap((each) => each.files);
    const whole = await prepare();
    const count = filesOf(whole).length;
    // In the middle of writing the clone, before its rename, after it, and anywhere else.
    const inFiles = [1, 2, 3].map((step) => [step, { FILES_ONLY: 1 }]);
    for (const [step, env] of [...inFiles, ...momentsOf(whole, args).map((step) => [step])]) {
      const home = await prepare();
      const before = filesOf(home);
      kill(home, args, step, env);
      const seen = filesOf(home)
        .filter((file) => !before.includes(file))
        .map((file) => [file, fs.readFileSync(file, 'utf8')]);
      const { clone } = await home.memory.repair({ thread });
      expect(seen, `step ${step}`).toEqual(clone.reused ? [[clone.path, fs.readFileSync(clone.path, 'utf8')]] : []);
      expect(filesOf(home)).toHaveLength(count + 1);
      const [{ breaks }] = (await home.memory.status({ thread })).threads;
      expect(new Set(breaks.map((each) => each.repairedBy))).toEqual(new Set([clone.id]));
      const { leftovers } = await home.memory.gc();
      if (env) expect(leftovers).toHaveLength(step < 3 ? 1 : 0);
      await expectSound(home);
      home.remove();
    }
  },
);

test('embedding that is killed goes on where it stopped, and gives the same vectors', async () => {
  const [whole, home] = [newHome({ embed: true }), newHome({ embed: true })];
  const records = Array.from({ length: 100 }, (_, n) => agent(`This is progress note number ${n}.`));
  for (const { env } of [whole, home])
    await newHome({ env: { ...env, MEMORYCTL_EMBED: 'off' } }).importRecords(records);
  const steps = momentsOf(whole, ['embed']).at(-1);
  const random = seeded('embed');
  for (let round = 0; round < 3; round++) kill(home, ['embed'], 1 + Math.floor((steps * (0.5 + random())) / 5));
  await expectSound(home);
  expect((await home.memory.embed()).pending).toBe(0);
  const vectors = (each) => withDatabase(storeFile(each), (db) => db.prepare('SELECT * FROM vectors').all());
  expect(vectors(home)).toEqual(vectors(whole));
});

test('a forget that is killed has done nothing or all, and doctor knows if the pages are not wiped', async () => {
  const prepare = async () => {
    const home = newHome();
    writeRollout(home, [typed('zanzibarquokkax'), replied('ok'), exec('c1', 'env', 0, 'zanzibarquokkax')]);
    await home.importRecords([user('kept')]);
    await home.memory.import();
    return home;
  };
  const args = ['forget', '00c0', '--yes'];
  for (const step of momentsOf(await prepare(), args)) {
    const home = await prepare();
    kill(home, args, step);
    await home.memory.doctor({ repair: true });
    if ((await home.memory.threads()).length > 1) expect(await home.memory.log({ thread: '00c0' })).toHaveLength(3);
    else expect(filesHolding(home, 'barquokk'), `step ${step}`).toEqual([]);
    await expectSound(home);
  }
});

test('a restore that is killed is finished by the next', async () => {
  const source = newHome().place('demo').place('claude');
  const expected = await visible(source);
  const { path: file } = await source.memory.backup('backup.db');
  for (const step of momentsOf(newHome(), ['import', file])) {
    const home = newHome();
    kill(home, ['import', file], step);
    await home.memory.import([file]);
    expect(await visible(home), `step ${step}`).toEqual(expected);
  }
});
