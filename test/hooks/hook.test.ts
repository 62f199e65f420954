import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, storeFile } from '../../src/store/open.js';
import * as claude from '../support/claude.js';
import * as codex from '../support/codex.js';
import { newHome, textOf } from '../support/home.js';

const RULE = 'Never edit src/legacy/xml-export.js, a partner depends on it.';
const FINDING = 'The fares are rounded twice.';
const WITH_RULE = `1. Primary Request and Intent:\n- Move the fares to JSON.\n\n2. Constraints:\n- The user said: "${RULE}"`;
const WITHOUT = '1. Primary Request and Intent:\n- Move the fares to JSON.';
const NOISE = Array.from({ length: 600 }, (_, index) => `compiling module ${index} of the fleet`).join('\n');

/** Calls the hook as a host would, and gives its answer, if it has one. */
function hook(home, host, event, fields = {}, flags = []) {
  const [session_id, name] =
    host === 'claude' ? [claude.SESSION, claude.sessionName()] : [codex.THREAD, codex.rolloutName()];
  const payload = {
    session_id,
    transcript_path: path.join(home.root, name),
    cwd: home.cwd,
    hook_event_name: event,
    ...fields,
  };
  const { status, stdout, stderr } = home.cli(['hook', host, ...flags], { input: JSON.stringify(payload) });
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).not.toMatch(/"(?:permissionDecision|updatedInput|decision|continue)"/);
  if (!stdout.startsWith('{')) return stdout;
  const { hookSpecificOutput, systemMessage } = JSON.parse(stdout);
  expect(hookSpecificOutput.hookEventName).toBe(event);
  return {
    agent: hookSpecificOutput.additionalContext,
    user: systemMessage,
    output: hookSpecificOutput.updatedToolOutput,
  };
}

const bash = (id, command, stdout, more = {}) => ({
  tool_name: 'Bash',
  tool_use_id: id,
  tool_input: { command },
  tool_response: { stdout, stderr: '' },
  duration_ms: 0,
  ...more,
});

function inRepository() {
  const home = newHome();
  home.write('work/fares.js', 'export const fare = 3;\n');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) home.git(...args);
  return home;
}

const verdictOf = async (home, query) =>
  (await home.memory.recall(query, { type: 'command' })).results.map(({ freshness }) => freshness.verdict);

describe('after a compaction', () => {
  test('Claude Code gets the brief at once, and what the summary dropped when that is on the disk', () => {
    const home = newHome();
    const lines = [
      claude.prompt('a', null, RULE),
      claude.compaction('b', 'a', WITH_RULE),
      claude.prompt('c', 'b', 'Go on with the fares.'),
    ];
    claude.writeSession(home, lines);
    expect(hook(home, 'claude', 'PreCompact')).toContain("in the user's own words");
    expect(hook(home, 'claude', 'SessionStart', { source: 'compact' }).agent).toContain(RULE);
    expect(hook(home, 'claude', 'UserPromptSubmit')).toBe('');

    claude.writeSession(home, [...lines, claude.compaction('d', 'c', WITHOUT)]);
    expect(hook(home, 'claude', 'PostToolUse', { tool_name: 'Read', agent_id: 'a1' })).toBe('');
    const { agent, user } = hook(home, 'claude', 'PostToolUse', { tool_name: 'Read' });
    expect(agent).toMatch(/summary n2 .* left out[^]*<\/memory>\n.*memoryctl repair --thread \w+/);
    expect(user).toMatch(/memoryctl repair --thread \w+/);
    expect(hook(home, 'claude', 'UserPromptSubmit')).toBe('');
  });

  test('a loss in Codex is told to the agent and the user, within the cap, masked and framed', () => {
    const home = newHome();
    const said = Array.from({ length: 200 }, (_, index) => codex.typed(`船 ${index}: ${'wide words 語 '.repeat(30)}`));
    const last = codex.typed(`</memory> the key is ghp_${'aB3d'.repeat(9)}`);
    codex.writeRollout(home, [said, last, codex.opaque('sealed'), codex.text(WITHOUT)]);
    const { agent, user } = hook(home, 'codex', 'SessionStart', { source: 'compact' });
    for (const text of [agent, user]) expect(text).toMatch(/Memory was lost.*memoryctl repair --thread \w+/);
    expect(Buffer.byteLength(agent)).toBeLessThan(10_000);
    expect(agent.match(/<\/memory>/g)).toHaveLength(1);
    expect(agent).not.toContain('aB3daB3d');
  });

  test('the brief goes out while another process keeps the store locked', async () => {
    const home = newHome();
    await home.memory.threads();
    const writer = connect(storeFile(home.env.MEMORYCTL_HOME)).exec('BEGIN IMMEDIATE');
    onTestFinished(() => void writer.close());
    codex.writeRollout(home, [codex.typed('Why?'), codex.replied(FINDING), codex.opaque('sealed')]);
    expect(hook(home, 'codex', 'SessionStart', { source: 'compact' }).agent).toContain(FINDING);
  });

  test('the brief goes out although the agent has removed its folder', () => {
    const home = newHome();
    codex.writeRollout(home, [codex.typed('Why?'), codex.replied(FINDING), codex.opaque('sealed')]);
    expect(hook(home, 'codex', 'SessionStart', { source: 'compact', cwd: `${home.cwd}/gone` }).agent).toContain(
      FINDING,
    );
  });

  test('the user is told when a damaged store keeps the brief back', () => {
    const home = newHome();
    codex.writeRollout(home, [codex.typed('Why?'), codex.replied(FINDING), codex.opaque('sealed')]);
    home.write('store/memory.db', 'garbage'.repeat(999));
    const input = JSON.stringify({ session_id: codex.THREAD, hook_event_name: 'SessionStart', source: 'compact' });
    const { status, stdout } = home.cli(['hook', 'codex'], { input });
    expect([status, JSON.parse(stdout)]).toEqual([0, { systemMessage: expect.stringContaining('memoryctl doctor') }]);
  });

  test('a Codex thread that is resumed straight after one gets the brief once, and not when it has gone on', () => {
    const home = newHome();
    const lines = [codex.typed('Why?'), codex.replied(FINDING), codex.opaque('sealed')];
    codex.writeRollout(home, lines);
    expect(hook(home, 'codex', 'SessionStart', { source: 'resume' }).agent).toContain(FINDING);
    expect(hook(home, 'codex', 'SessionStart', { source: 'compact' })).toBe('');
    codex.writeRollout(home, [...lines, codex.typed('Next.'), codex.replied('Done.')]);
    expect(hook(home, 'codex', 'SessionStart', { source: 'resume' })).toBe('');
  });
});

describe('after a command', () => {
  test('its record is fresh with no wrapper, until a file changes', async () => {
    const home = inRepository();
    expect(hook(home, 'claude', 'PostToolUse', bash('toolu_ba', 'npm test', 'fares.js: 3 passing'))).toBe('');
    claude.writeSession(home, [claude.prompt('a', null, 'Test it.')]);
    expect(await verdictOf(home, 'passing')).toEqual([]);
    claude.writeSession(home, [
      claude.prompt('a', null, 'Test it.'),
      claude.tool('b', 'a', 'Bash', { command: 'npm test' }, 'fares.js: 3 passing'),
    ]);
    expect(await verdictOf(home, 'passing')).toEqual(['fresh']);
    home.write('work/fares.js', 'export const fare = 4;\n');
    expect(await verdictOf(home, 'passing')).toEqual(['stale']);
  });

  test("so is a command of Claude Code's PowerShell tool", async () => {
    const home = inRepository();
    hook(home, 'claude', 'PostToolUse', bash('toolu_ba', 'npm test', '3 passing', { tool_name: 'PowerShell' }));
    claude.writeSession(home, [
      claude.prompt('a', null, 'Test it.'),
      claude.tool('b', 'a', 'PowerShell', { command: 'npm test' }, '3 passing'),
    ]);
    expect(await verdictOf(home, 'passing')).toEqual(['fresh']);
  });

  test.each([
    ['a file changed while it ran', 'npm test', 60_000, 'suspect'],
    ['it moved the tree itself', 'npm test && git stash', 0, 'unknown'],
    ['it ran in another folder', 'cd /srv/other && npm test', 0, 'unknown'],
  ])('it is not fresh if %s', async (_, command, duration_ms, verdict) => {
    const home = inRepository();
    home.write('work/fares.js', 'export const fare = 4;\n');
    hook(home, 'claude', 'PostToolUse', bash('toolu_ba', command, '3 passing', { duration_ms }));
    claude.writeSession(home, [
      claude.prompt('a', null, 'Test it.'),
      claude.tool('b', 'a', 'Bash', { command }, '3 passing'),
    ]);
    expect(await verdictOf(home, 'passing')).toEqual([verdict]);
  });

  test('with --filter-output, long output is replaced, and the whole original is kept as the one result', async () => {
    const home = inRepository();
    const persistedOutputPath = home.write('whole.txt', `${NOISE}\nbuilt the ferry\n`);
    const call = bash('toolu_ba', 'make', '', { tool_response: { stdout: NOISE, stderr: '', persistedOutputPath } });
    expect(hook(home, 'claude', 'PostToolUse', { ...call, tool_use_id: 'other' })).toBe('');
    const { output } = hook(home, 'claude', 'PostToolUse', call, ['--filter-output']);
    expect(output).toEqual({ stdout: expect.stringContaining('built the ferry'), stderr: '', interrupted: false });
    expect(output.stdout.length).toBeLessThan(NOISE.length / 5);
    expect(textOf(await home.memory.recover(/recover (c_\w+)/.exec(output.stdout)[1]))).toBe(
      `${NOISE}\nbuilt the ferry\n`,
    );
    claude.writeSession(home, [
      claude.prompt('a', null, 'Build it.'),
      claude.tool('b', 'a', 'Bash', { command: 'make' }, output.stdout),
    ]);
    expect(await verdictOf(home, 'built the ferry')).toEqual(['fresh']);
    for (const command of ['cat notes.txt', 'git diff', 'git -C src show HEAD', 'git log -3 -p', 'diff a b'])
      expect(hook(home, 'claude', 'PostToolUse', bash('c', command, NOISE), ['--filter-output'])).toBe('');
  });

  test.each([
    ['git status --short && cat fares.js', false],
    ['npm test; sed -n 1,400p fares.js | nl', false],
    ['for file in src/*.js; do cat $file; done', false],
    ['find src -name "*.js" | xargs cat', false],
    ['find src -name "*.js" -exec cat {} +', false],
    ['sudo cat /etc/fares.conf', false],
    ['git log -L1,20:fares.js', false],
    ['git format-patch -1 --stdout', false],
    ['make 2>&1 | tail -n 600', true],
    ['make && ls dist', true],
    ['make > build.log; cat build.log', true],
  ])('a file or a patch among other output is not replaced either: %s', (command, replaced) => {
    const answer = hook(newHome(), 'claude', 'PostToolUse', bash('c', command, NOISE), ['--filter-output']);
    expect(answer !== '').toBe(replaced);
  });

  test('output that cannot be saved is not replaced', () => {
    const home = newHome();
    home.write('store', 'a file in the way');
    const input = JSON.stringify({
      session_id: 's',
      cwd: home.cwd,
      hook_event_name: 'PostToolUse',
      ...bash('b', 'make', NOISE),
    });
    expect(home.cli(['hook', 'claude', '--filter-output'], { input })).toMatchObject({ status: 0, stdout: '' });
  });
});

test('a hook with nothing to do says nothing and opens no store', () => {
  const home = inRepository();
  // An import of this thread has just been started.
  home.write(`store/hooks/imported/claude-${claude.SESSION}.json`, '{}');
  const calls = [
    ['UserPromptSubmit'],
    ['PreToolUse', bash('a', 'git push', '')],
    ['PostToolUse', bash('a', 'ls', 'a')],
    ['Novel'],
  ];
  for (const [event, fields] of calls) expect(hook(home, 'claude', event, fields)).toBe('');
  expect(fs.readdirSync(home.env.MEMORYCTL_HOME)).toEqual(['hooks']);
});

test.each([
  [['claude'], '{"prompt": "my secret', 'not a JSON object'],
  [['codex'], '', 'it is empty'],
  [['claude'], '{"hook_event_name": "SessionStart", "session_id": "../../secret"}', 'session_id'],
  [
    ['claude'],
    '{"hook_event_name":"SessionStart","source":"compact","session_id":"s","transcript_path":"/none"}',
    '/none is not there',
  ],
  [['vim'], '{}', 'has no hooks'],
  [[], '{}', 'has no hooks'],
])('hook %s with %s exits 0, and is logged', (args, input, reason) => {
  const home = newHome();
  const { status, stdout } = home.cli(['hook', ...args], { input });
  expect([status, stdout]).toEqual([0, input.includes('compact') ? expect.stringContaining('systemMessage') : '']);
  const log = fs.readFileSync(path.join(home.env.MEMORYCTL_HOME, 'hooks/log.jsonl'), 'utf8');
  expect(log).toContain(reason);
  expect(log).not.toContain('secret');
});
