import { expect, test } from 'vitest';
import { agent, newHome, ran, user } from '../support/home.js';
import { filesHolding } from '../support/store.js';

const STORY = [
  agent('The replica took Plorvex47 last week.'),
  user('DB_PASSWORD=Plorvex47 and PG_PASSWORD=postgres'),
  ran('cat notes', 1, 'replica: Plorvex47\nError: refused'),
  agent('I reached postgres on the replica with Plorvex47 at last.'),
];

// Each command is a process of its own, which knows only what the store tells it.
test('a password that the user gave is masked wherever it is repeated bare, but in an original', async () => {
  const home = newHome();
  await home.importRecords(STORY);
  const commands = ['log --thread t1', 'recall --thread t1', 'recall replica --all', 'run -- echo Plorvex47'];
  for (const command of commands) {
    const { stdout } = home.cli(command.split(' '));
    expect(stdout).toContain('[secret]');
    expect(stdout).not.toContain('Plorvex47');
  }
  expect(home.cli(['log', '--thread', 't1']).stdout).toContain('I reached postgres');
  const { ref } = (await home.memory.log({ thread: 't1' }))[2];
  expect(home.cli(['recover', ref]).stdout).toContain('replica: Plorvex47');
});

test('a restored backup masks the repeats too, and forgetting the message leaves no copy of its secret', async () => {
  const [home, other] = [newHome(), newHome()];
  await home.importRecords(STORY);
  other.cli(['import', (await home.memory.backup('before.db')).path]);
  expect(other.cli(['log', '--thread', 't1']).stdout).toContain('took [secret] last week');
  await other.memory.forget([(await other.memory.log({ thread: 't1' }))[1].ref]);
  expect(filesHolding(other, 'Plorvex47')).toEqual([]);
});

test('a password of any characters is masked where it is repeated, but no version and no part of a hash', async () => {
  const home = newHome();
  await home.importRecords([
    user("DB_PASSWORD='k8(Tz,q2/Lm9=x' POSTGRES_PASSWORD=postgres15 API_TOKEN=9f86d081"),
    agent('k8(Tz,q2/Lm9=x opens postgres15 since 9f86d081884c7d65'),
  ]);
  expect(home.cli(['log', '--thread', 't1']).stdout).toContain('[secret] opens postgres15 since 9f86d081884c7d65');
});
