import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as codex from '../support/codex.js';
import { newHome } from '../support/home.js';

const [SECOND, LEFT] = ['01990000-0000-7000-8000-0000000000c2', '01990000-0000-7000-8000-0000000000c3'];

/** The tokens that the hook gave. */
function hook(home, session_id, source) {
  const input = JSON.stringify({ session_id, cwd: home.cwd, hook_event_name: 'SessionStart', source });
  const { additionalContext } = JSON.parse(home.cli(['hook', 'codex'], { input }).stdout).hookSpecificOutput;
  return Math.ceil(Buffer.byteLength(additionalContext) / 4);
}

test('it counts compactions, losses, what hooks gave and what filters cut, and the counts follow their threads', async () => {
  const home = newHome();
  expect(home.cli(['stats']).stdout).toContain('no threads yet');
  const lines = [
    codex.typed('Sound the pier.'),
    codex.replied('Nine metres.'),
    codex.opaque('a'),
    codex.text('A pier.'),
  ];
  codex.writeRollout(home, lines);
  const [brief, project] = [hook(home, codex.THREAD, 'compact'), hook(home, SECOND, 'startup')];
  // No request followed in this session, so no model read its brief.
  hook(home, LEFT, 'startup');
  codex.writeRollout(home, [codex.meta(home.cwd), ...lines, codex.typed('A fork goes on.')], SECOND);
  const run = await home.memory.filter('compiling module\n'.repeat(5000), { command: 'make', exitCode: 0 });

  const stats = await home.memory.stats();
  expect(stats).toMatchObject({
    threads: 2,
    compactions: { total: 2, losses: 1, repaired: 0, uncompared: 1 },
    given: { project: { times: 1, tokens: project }, compaction: { times: 1, tokens: brief } },
    filters: { runs: 1, tokensIn: run.bytesIn / 4, tokensOut: Math.ceil(run.bytesOut / 4) },
    weeks: [{ week: '2026-08-17', compactions: 2, losses: 1 }, { tokensGiven: project + brief }],
  });
  expect(home.cli(['stats']).stdout).toMatch(/2: 1 with a loss, 1 not comparable[^]*project brief +1 time[^]*█/);

  const other = newHome();
  const { path: backup } = await home.memory.backup(path.join(home.root, 'backup.db'));
  await other.memory.import([backup]);
  await other.memory.import([backup]);
  expect(JSON.parse(other.cli(['--json', '-C', home.cwd, 'stats']).stdout).given).toEqual(stats.given);
  await home.memory.forget([SECOND]);
  expect((await home.memory.stats()).given.project.times).toBe(0);
});

test('doctor tells of a hook that its host killed at work', async () => {
  const home = newHome();
  codex.writeRollout(home, [codex.typed('Sound the pier.'), codex.opaque('a')]);
  hook(home, codex.THREAD, 'compact');
  const answering = path.join(home.env.MEMORYCTL_HOME, 'hooks', 'answering');
  expect(fs.readdirSync(answering)).toEqual([]);
  home.write(path.join(answering, 'at-work.json'), JSON.stringify({ host: 'codex', at: Date.now() }));
  home.write(path.join(answering, 'killed.json'), JSON.stringify({ host: 'codex', at: Date.now() - 90_000 }));
  expect((await home.memory.doctor()).problems.map(({ problem }) => problem)).toEqual([
    expect.stringMatching(/1 hook call did nothing.*ended before it answered/),
  ]);
});
