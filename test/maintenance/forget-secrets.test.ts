import fs from 'node:fs';
import { expect, test } from 'vitest';
import { markSecret, Wiper } from '../../src/core/wiper.js';
import { exec, text, THREAD, typed, writeRollout } from '../support/codex.js';
import { newHome } from '../support/home.js';
import { expectSound, filesHolding, storeFile } from '../support/store.js';
import { madeUpKey } from '../support/keys.js';

const TOKEN = `ghp_${'Zq4vTx9'.repeat(5)}k`;
const STORY = [
  typed('release the ferry'),
  typed(`take ${TOKEN}`),
  exec('c1', 'env', 1, `HOME=/srv/ferry\nGH=${TOKEN}\nFAILED test_${TOKEN}`),
  text(`- Releases go out with ${TOKEN} on Fridays`),
];

async function stored(story = STORY) {
  const home = newHome();
  writeRollout(home, story);
  const ref = (await home.memory.log({ role: 'user' }))[1].ref;
  return { home, ref };
}

/** The originals of all records, which are compressed on the disk. */
async function originals(home, options = {}) {
  const refs = (await home.memory.log(options)).map(({ ref }) => ref);
  return (await Promise.all(refs.map((ref) => home.memory.recover(ref)))).join('\n');
}

test("a forgotten record's secret leaves the other records, which keep the rest and can be found", async () => {
  const { home, ref } = await stored();
  const run = await home.memory.run(['echo', `pushed with ${TOKEN}`]);
  const planned = await home.memory.forget([ref], { dryRun: true });
  expect(planned.secrets).toMatchObject({ count: 1, records: expect.arrayContaining([run.ref]) });
  expect(await originals(home)).toContain(TOKEN);
  expect((await home.memory.forget([ref])).secrets).toEqual(planned.secrets);
  expect(await originals(home)).toMatch(/HOME=\/srv\/ferry\nGH=\[forgotten\][^]*with \[forgotten\] on Fridays/);
  expect(String(await home.memory.recover(run.ref))).toBe('pushed with [forgotten]\n');
  expect(filesHolding(home, TOKEN)).toEqual([]);
  expect((await home.memory.recall('Fridays')).results).toHaveLength(1);
  await expectSound(home);
});

test('it stays out of later turns, runs and restored backups', async () => {
  const { home, ref } = await stored();
  const backup = (await home.memory.backup('before.db')).path;
  const other = newHome();
  writeRollout(other, STORY.slice(0, 2));
  await other.memory.log();
  await other.memory.forget([ref]);
  await other.memory.import([backup]);
  writeRollout(other, [...STORY, exec('c2', `curl -d ${TOKEN} ferry`, 0, `sent ${TOKEN}`)]);
  const run = await other.memory.run(['echo', TOKEN, 'moored']);
  expect(await originals(other)).toMatch(/GH=\[forgotten\][^]*sent \[forgotten\]/);
  expect((await other.memory.recall('moored')).results.map((hit) => hit.ref)).toEqual([run.ref]);
  expect(filesHolding(other, TOKEN)).toEqual([]);
  await expectSound(other);
});

test('an older copy of the database is wiped when it takes the place of the store', async () => {
  const { home, ref } = await stored();
  const backup = (await home.memory.backup('before.db')).path;
  await home.memory.forget([ref]);
  home.memory.close();
  for (const suffix of ['-wal', '-shm']) fs.rmSync(storeFile(home) + suffix, { force: true });
  fs.copyFileSync(backup, storeFile(home));
  expect(home.cli(['recover', 'n1']).stdout).toContain('with [forgotten] on Fridays');
});

test('--text wipes a secret that no pattern knows, also from the index, merges and kept handoffs', async () => {
  const secret = 'blue quokkazarb "9"';
  const { home } = await stored([typed('hello'), typed(`the door opens to ${secret}`), text(`- Say ${secret} first`)]);
  await home.memory.merge(['n1'], { clone: false });
  const { path } = await home.memory.handoff(undefined, { output: 'bundle.json' });
  const kept = home.write('store/handoffs/0123456789abcdef.json', fs.readFileSync(path));
  const input = `${secret}\r\n`;
  const refused = home.cli(['forget', '--text'], { input });
  expect([refused.status, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/Would wipe 1 secret from \d records and 1 file/),
  ]);
  expect(home.cli(['forget', '--text', '--yes'], { input }).status).toBe(0);
  expect(filesHolding(home, 'quokkazarb')).toEqual([]);
  expect(await originals(home)).toContain('the door opens to [forgotten]');
  expect(await newHome().memory.import([kept])).toMatchObject({ threads: 1 });
  await expectSound(home);
  await expect(home.memory.forget([], { text: ' ab\n' })).rejects.toThrow(/has 2 bytes/);
});

test('a text is forgotten in any letter case', async () => {
  const names = 'Project Osprey, PROJECT OSPREY, Иван Петров, ИВАН ПЕТРОВ';
  const { home } = await stored([typed('hello'), typed('ask'), exec('c1', 'cat names', 0, names)]);
  for (const given of ['project osprey', 'иван петров']) await home.memory.forget([], { text: given });
  const later = await home.memory.run(['echo', 'pROJECT oSPREY moved']);
  expect(await originals(home)).toContain(Array(4).fill('[forgotten]').join(', '));
  expect(String(await home.memory.recover(later.ref))).toBe('[forgotten] moved\n');
});

test('each line of a private key is wiped, wherever a part of a long original ends', async () => {
  const key = madeUpKey({ bytes: 138, label: 'PRIVATE KEY' });
  const lines = key.split('\n').slice(1, 3);
  const output = `${'-'.repeat((1 << 20) - 30)}\n${lines[1]}\nend`;
  const { home, ref } = await stored([typed('hello'), typed(key), exec('c1', 'make', 0, output)]);
  await home.memory.forget([ref]);
  expect((await originals(home)).slice(-18)).toBe('--\n[forgotten]\nend');
});

test('a token that was pasted with no name is wiped too, and a commit id beside it is not', async () => {
  const [token, commit] = ['Zq4vTx9Lm2Bn8Rc5Wd1Yf3Hg', '4be19d0c2f7a8b1e3d5f60718293a4b5c6d7e8f9'];
  const said = `here: ${token}, for ${commit}.`;
  const { home, ref } = await stored([typed('hello'), typed(said), exec('c1', 'make', 0, said)]);
  await home.memory.forget([ref]);
  expect(await originals(home)).toBe(`hello\nhere: [forgotten], for ${commit}.`);
});

test('a password that is also an ordinary word is left in other records, and that is said', async () => {
  const { home, ref } = await stored([typed('we use postgres'), typed('POSTGRES_PASSWORD=postgres')]);
  expect((await home.memory.forget([ref])).secrets).toMatchObject({ count: 0, spared: 1 });
  expect(await originals(home)).toBe('we use postgres');
});

test('a forgotten thread takes its merges along', async () => {
  const { home } = await stored([...STORY, text('- Always ring quokkazarb'), text('- notes')]);
  await home.memory.merge(['n1', 'n3'], { clone: false });
  expect((await home.memory.forget([THREAD])).merges).toEqual([]);
  expect(filesHolding(home, 'quokkazarb')).toEqual([]);
});

test('a mark finds its secret among bytes that are no text, and does not hold it', () => {
  const mark = markSecret('pässwort9');
  const data = Buffer.concat([Buffer.from([0xff]), Buffer.from('pässwort9pässwort8')]);
  expect(new Wiper([mark]).wipeBytes(data)).toEqual(
    Buffer.concat([Buffer.from([0xff]), Buffer.from('[forgotten]pässwort8')]),
  );
  expect(Buffer.from(mark, 'hex').includes('sswort')).toBe(false);
});
