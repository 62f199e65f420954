import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Account, writeFiles } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import { say, shell, textState, tool } from './rig/claude/steps.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { fillingContext } from './rig/script.mjs';

const RULE = 'Never edit the timetable by hand (FACT-rule).';
const PLAIN = '1. Primary Request and Intent:\n- Survey the pier.';
const FILES = {
  'survey.sh': 'seq 900; echo "sonar offline: FACT-sonar"; exit 3\n',
  'build.sh': 'seq 9000; echo built\n',
};

async function setUp(settings, ...flags) {
  const account = new Account({ files: FILES });
  const [claude, memoryctl] = [await Claude.setUp(account), new Memoryctl(account)];
  writeFiles(account.env.CLAUDE_CONFIG_DIR, { 'settings.json': JSON.stringify(settings) });
  await memoryctl.text('setup', 'claude', ...flags);
  return { account, memoryctl, thread: claude.startThread() };
}

const lastResult = (requests) =>
  JSON.stringify(
    requests
      .at(-1)
      .input.flatMap(({ content }) => content)
      .findLast(({ type }) => type === 'tool_result'),
  );

describe('Claude Code, after setup', () => {
  test('a rule that a summary drops is in the next request, and ctx_search finds the lost evidence', async () => {
    const { thread } = await setUp({});
    await thread.turn(RULE, [shell('sh survey.sh', 3), shell('sh survey.sh >/dev/null; true'), say('Surveyed.')]);
    await thread.turn('Go on.', [say('Going on.')]);
    const [summarising] = await thread.compact(textState(PLAIN));
    expect(JSON.stringify(summarising.input.at(-1))).toContain('what was tried and given up');

    const requests = await thread.turn('What failed?', [
      tool('mcp__memoryctl__ctx_search', { queries: ['sonar offline'] }),
      say('The sonar.'),
    ]);
    expect(knownFacts(requests[0].input)).toContain('FACT-rule');
    expect(JSON.stringify(requests[0].body)).toContain('Recall what was said');
    expect(lastResult(requests)).toMatch(/exit 3.*FACT-sonar.*(?:fresh|superseded): /);
  });

  test('in the middle of a turn, the brief comes at once, and what the summary dropped after the next tool', async () => {
    const { thread } = await setUp({});
    await thread.turn(RULE, [say('Noted.')]);
    await thread.turn('Go on.', [say('Going on.')]);
    await thread.compact(
      textState(`${PLAIN}\n\n2. Constraints:\n- The user said: "Never dock at night (FACT-night)."`),
    );
    const steps = [
      fillingContext(shell('true')),
      textState(PLAIN),
      shell('echo next'),
      shell('echo last'),
      say('Done.'),
    ];
    const [opening, , first, , last] = await thread.turn('Carry on.', steps);
    expect(knownFacts(first.input)).toEqual(['FACT-rule']);
    expect(knownFacts(last.input)).toEqual(['FACT-night', 'FACT-rule']);
    // The first summary dropped the user's rule, and each break is reported once.
    const repair = /memoryctl repair --thread \w+/;
    expect([opening, last].map(({ input }) => repair.test(JSON.stringify(input)))).toEqual([true, false]);
  });

  test("the user's deny rule still blocks its command, a failure is fresh, and long output is filtered", async () => {
    const { account, memoryctl, thread } = await setUp(
      { permissions: { deny: ['Bash(touch:*)'] } },
      '--filter-output',
      '--allow-exec',
    );
    expect(
      lastResult(await thread.turn('Mark it.', [tool('Bash', { command: 'touch marked' }), say('Denied.')])),
    ).toMatch(/denied/i);
    expect(fs.existsSync(`${account.project}/marked`)).toBe(false);

    const built = lastResult(
      await thread.turn('Check.', [shell('sh survey.sh', 3), shell('sh build.sh'), say('Built.')]),
    );
    expect(built.length).toBeLessThan(2000);
    expect((await memoryctl.text('recover', /recover (c_\w+)/.exec(built)[1])).split('\n')).toHaveLength(9002);
    expect((await memoryctl.json('recall', 'sonar offline')).results[0].freshness.verdict).toBe('fresh');

    const code = 'echo $((6 * 7)); echo x > ~/outside';
    const ran = await thread.turn('Sum.', [
      tool('mcp__memoryctl__ctx_execute', { language: 'shell', code }),
      say('42.'),
    ]);
    expect(lastResult(ran)).toMatch(/42.*Read-only file system/);
  });

  test("a pin by the tool or the shell is the agent's note, and pins follow a compaction", async () => {
    const { memoryctl, thread } = await setUp({});
    await thread.turn('Note it.', [tool('mcp__memoryctl__ctx_pin', { text: 'The pier is old' }), say('Noted.')]);
    const { ref } = await memoryctl.json('pin', RULE);
    await thread.turn('Note it.', [shell(`memoryctl pin Tides matter; memoryctl unpin ${ref}`, 1), say('Noted.')]);
    expect((await memoryctl.json('pins')).map(({ by }) => by)).toEqual(['agent', 'user', 'agent']);
    await thread.compact(textState(PLAIN));
    const [request] = await thread.turn('Go on.', [say('Going on.')]);
    expect(JSON.stringify(request.input)).toMatch(/FACT-rule\)\. \(user.*Tides matter \(agent's note/);
  });
});
