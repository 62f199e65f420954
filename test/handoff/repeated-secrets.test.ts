import fs from 'node:fs';
import { expect, test } from 'vitest';
import { agent, newHome, summary, user } from '../support/home.js';

test("a password that the user gave stays out of a bundle and another host's clone where it is repeated bare", async () => {
  const home = newHome();
  await home.importRecords([
    user('DB_PASSWORD=Plorvex47 and PG_PASSWORD=postgres'),
    summary('- Plorvex47 opens the replica'),
    user('Try Plorvex47 again'),
    agent('I reached postgres with Plorvex47 at last.'),
  ]);
  const bundle = await home.memory.handoff(undefined, { thread: 't1', output: 'bundle.json' });
  const clone = JSON.parse(home.cli(['clone', '--thread', 't1', '--to', 'claude', '--json']).stdout);
  for (const file of [bundle.path, clone.path]) {
    const text = fs.readFileSync(file, 'utf8');
    expect(text).not.toContain('Plorvex47');
    expect(text).toContain('I reached postgres with [secret]');
  }
});
