import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { afterEach, describe, expect, test } from 'vitest';
import { Account, writeFiles } from './rig/account.mjs';
import { Codex } from './rig/codex/host.mjs';
import { agentRuns, opaqueState, say, shell, textState, tool } from './rig/codex/steps.mjs';
import { trustHooks } from './rig/codex/trust.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { fillingContext } from './rig/script.mjs';

const RULE = 'Never edit the timetable by hand (FACT-rule).';
const FILES = { 'survey.sh': 'seq 900; echo "sonar offline: FACT-sonar"; exit 3\n' };

const FINDING = 'The pier is nine metres deep (FACT-depth).';

/** Codex keeps the newest user messages through a compaction by itself, so only what the hook added counts. */
const fromHooks = ({ input }) => input.filter(({ role }) => role === 'developer');
const lastResult = (requests) => JSON.stringify(requests.at(-1).input.findLast(({ type }) => type.endsWith('_output')));

describe('Codex, after setup', () => {
  let account, codex, memoryctl;
  afterEach(() => codex?.quit());

  async function setUp(options) {
    account = new Account({ files: FILES });
    memoryctl = new Memoryctl(account);
    codex = await Codex.setUp(account, options);
    await memoryctl.text('setup', 'codex');
  }

  function problems() {
    const { stdout } = spawnSync('memoryctl', ['--json', 'doctor'], { cwd: account.project, env: account.env });
    return JSON.parse(stdout).problems.map((problem) => JSON.stringify(problem));
  }

  test('in the read-only sandbox, a dropped finding comes back, and ctx_search and recall find the lost evidence', async () => {
    await setUp({ compaction: 'text', settings: { sandbox_mode: 'read-only' } });
    expect(problems()).toEqual([expect.stringContaining('trusted')]);
    await trustHooks(codex, account);
    expect(problems()).toEqual([]);

    const thread = await codex.startThread();
    await thread.turn('Sound the pier.', [say(FINDING)]);
    const [, , next] = await thread.turn(RULE, [
      fillingContext(shell('sh survey.sh', 3)),
      textState('Survey the pier.'),
      say('Surveyed.'),
    ]);
    expect(knownFacts(fromHooks(next))).toContain('FACT-depth');
    expect(knownFacts(next.input)).toContain('FACT-rule');

    const searched = await thread.turn('What failed?', [
      tool('mcp__memoryctl__ctx_search', { queries: ['sonar offline'] }),
      say('The sonar.'),
    ]);
    expect(lastResult(searched)).toMatch(/exit 3.*FACT-sonar.*fresh: /);
    expect((await agentRuns(thread, 'memoryctl recall sonar offline')).output).toMatch(/FACT-sonar[^]*fresh: /);
    expect(problems()).toEqual([]);
  });

  test('a loss is told with its repair, also when Codex has quit since the compaction', async () => {
    await setUp();
    await trustHooks(codex, account);
    const thread = await codex.startThread();
    await thread.turn(RULE, [say(FINDING)]);
    await thread.compact(opaqueState());
    await codex.quit();
    const config = `${account.env.CODEX_HOME}/config.toml`;
    fs.writeFileSync(config, fs.readFileSync(config, 'utf8').replace('"OpenAI"', '"Scripted"'));
    await thread.compact(textState('Survey the pier.'));
    const [request] = await thread.execTurn('Go on.', [say('Going on.')]);
    expect(JSON.stringify(fromHooks(request))).toMatch(/FACT-depth.*Memory was lost.*memoryctl repair --thread \w+/);
  });

  test('a hooks file with a comment is ignored, as doctor says', async () => {
    await setUp();
    const file = `${account.env.CODEX_HOME}/hooks.json`;
    fs.appendFileSync(file, '// mine\n');
    const { data } = await (await codex.server()).request('hooks/list', { cwds: [account.project] });
    expect([data[0].hooks, problems()[0]]).toEqual([[], expect.stringContaining(`ignores ${file}`)]);
  });

  test('a permission profile keeps the store read-only, as doctor says, until its advice is followed', async () => {
    await setUp({ settings: { default_permissions: ':workspace' } });
    await trustHooks(codex, account);
    const file = `${account.env.CODEX_HOME}/config.toml`;
    const config = fs.readFileSync(file, 'utf8').replace(/^sandbox_mode.*\n/m, '');
    const imports = async () => (await agentRuns(await codex.startThread(), 'memoryctl import')).exit_code;
    fs.writeFileSync(file, config);
    expect([await imports(), problems()]).toEqual([1, [expect.stringContaining('profile :workspace')]]);

    await codex.quit();
    const advice = Object.values(JSON.parse(problems()[0])).join(' ');
    const [, ...lines] = /add (\[\S+\]) with (extends = \S+) and (filesystem = \{.*?\})/.exec(advice);
    fs.writeFileSync(file, `${config.replace('":workspace"', '"mine"')}\n${lines.join('\n')}\n`);
    expect([await imports(), problems()]).toEqual([0, []]);
  });

  test("the user's rule still blocks its command, and the store is writable from the sandbox", async () => {
    await setUp({ settings: { sandbox_mode: 'workspace-write' } });
    writeFiles(account.env.CODEX_HOME, {
      'rules/mine.rules': 'prefix_rule(pattern=["touch"], decision="forbidden")\n',
    });
    await trustHooks(codex, account);
    const thread = await codex.startThread();
    expect(
      lastResult(await thread.turn('Mark it.', [tool('exec_command', { cmd: 'touch marked' }), say('Denied.')])),
    ).toMatch(/forbid|rejected/);
    expect(fs.existsSync(`${account.project}/marked`)).toBe(false);
    expect(await agentRuns(thread, 'memoryctl import')).toMatchObject({ exit_code: 0 });
    expect(lastResult(await thread.turn('Pack.', [tool('mcp__memoryctl__ctx_handoff', {}), say('Packed.')]))).toContain(
      '/handoffs/',
    );
  });

  test("ctx_pin needs approval, a pin from the shell is the agent's note, and pins follow a compaction", async () => {
    await setUp({ settings: { sandbox_mode: 'workspace-write' } });
    await trustHooks(codex, account);
    const thread = await codex.startThread();
    const refused = await thread.turn('Note it.', [tool('mcp__memoryctl__ctx_pin', { text: 'Unasked' }), say('No.')]);
    expect(lastResult(refused)).toMatch(/approval/);
    const { ref } = await memoryctl.json('pin', RULE);
    expect((await agentRuns(thread, `memoryctl pin Tides matter; memoryctl unpin ${ref}`)).exit_code).toBe(1);
    expect((await memoryctl.json('pins')).map(({ by }) => by)).toEqual(['user', 'agent']);
    await thread.compact(opaqueState());
    const [request] = await thread.turn('Go on.', [say('Going on.')]);
    expect(JSON.stringify(fromHooks(request))).toMatch(/FACT-rule\)\. \(user.*Tides matter \(agent's note/);
  });
});
