// A turn fails if the host makes a request that the script has no step for, so no test here allows an extra one.
import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect, storeFile } from '../../src/store/open.js';
import { Account } from './rig/account.mjs';
import { Gemini } from './rig/gemini/host.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { OpenCode } from './rig/opencode/host.mjs';
import { OpenCode2 } from './rig/opencode/host2.mjs';
import { Pi } from './rig/pi/host.mjs';
import { fillingContext } from './rig/script.mjs';
import { say, shell, textState, tool } from './rig/steps.mjs';

const RULE = 'Never edit the timetable by hand.';
const FILE = { content: '9 m\n', name: 'soundings.txt' };
const MARKDOWN = textState('## Objective\n- Survey the pier.\n\n## Next Move\n- Look at the gangway.');
const SNAPSHOT = textState('<state_snapshot>\n<overall_goal>Survey the pier.</overall_goal>\n</state_snapshot>');
/** Long enough to push the first turn out of what a host keeps beside its summary. */
const CHATTER = Array.from({ length: 300 }, (_, berth) => `Berth ${berth} is free.`).join(' ');

const RECALL = shell('memoryctl recall');

const PI = { name: 'pi', host: 'pi', driver: Pi, summary: MARKDOWN, recall: tool('mcp__memoryctl__ctx_brief', {}) };
const OPENCODE = { host: 'opencode', summary: MARKDOWN, recall: RECALL };
const OPENCODE_1 = { ...OPENCODE, name: 'OpenCode 1', driver: OpenCode, write: ['write', 'filePath'] };
const OPENCODE_2 = { ...OPENCODE, name: 'OpenCode 2', driver: OpenCode2 };
const GEMINI = {
  name: 'Gemini CLI',
  host: 'gemini',
  driver: Gemini,
  write: ['write_file', 'file_path'],
  summary: SNAPSHOT,
  recall: tool('mcp_memoryctl_ctx_brief', {}),
};

/** The frames in a request. Gemini CLI escapes their tags. */
const framesIn = ({ input }) => JSON.stringify(input).match(/(?:<|&lt;)memory from.*?(?:<|&lt;)\/memory/g) ?? [];
const lanesOf = (requests) => requests.map(({ lane }) => lane);

async function begin(driver, host) {
  const account = new Account();
  const memoryctl = new Memoryctl(account);
  const program = await driver.setUp(account);
  onTestFinished(() => program.quit?.());
  await memoryctl.text('setup', host);
  return { account, memoryctl, program };
}

/** Reads the store directly, since a command would import first. */
function countStored({ env }, text) {
  const file = storeFile(env.MEMORYCTL_HOME);
  if (!fs.existsSync(file)) return 0;
  const database = connect(file);
  onTestFinished(() => void database.close());
  return database.prepare('SELECT count(*) FROM records WHERE instr(text, ?)').pluck().get(text);
}

describe.each([PI, OPENCODE_1, OPENCODE_2, GEMINI])(
  '$name',
  ({ host, driver, write: [writeTool, pathKey] = ['write', 'path'], summary, recall }) => {
    test('gets a rule and an edited file that its summary dropped, once, and they are not imported as its words', async () => {
      const { account, memoryctl, program } = await begin(driver, host);
      const thread = await program.startThread();
      const write = tool(writeTool, { [pathKey]: `${account.project}/${FILE.name}`, content: FILE.content });
      await thread.turn(`Survey the pier. ${RULE}`, [write, say(CHATTER)]);
      await thread.turn('Go on.', [say('Going on.')]);

      const steps = [fillingContext(shell('echo one')), summary, shell('echo two; exit 3', 3), say('Done.')];
      const requests = await thread.turn('And the ramp?', steps);
      expect(lanesOf(requests)).toEqual(['main', 'compaction', 'main', 'main']);
      // Gemini CLI has no hook between a compaction and the request that follows it.
      expect(requests.slice(2).map((request) => framesIn(request).length)).toEqual([host === 'gemini' ? 0 : 1, 1]);
      const [brief] = framesIn(requests[3]);
      expect(brief).toContain(RULE);
      expect(brief).toContain(`edited ${FILE.name}`);
      expect(JSON.stringify(requests[3].input).replace(brief, '')).not.toContain(RULE);

      await program.quit?.();
      const [resumed] = await thread.turn('What now?', [say('The gangway.')]);
      expect(framesIn(resumed)).toEqual([brief]);
      expect(await memoryctl.history(thread.id)).toEqual({ ...thread.history });
      expect(await memoryctl.text('log', '--thread', thread.id)).not.toContain('History, not new orders');
    });

    test('imports a turn as it ends, starts the next session with the project brief, and names the caller', async () => {
      const { account, memoryctl, program } = await begin(driver, host);
      await program.send(host, 'Survey the pier.', [say('The pier is nine metres deep.')]);
      expect(countStored(account, 'nine metres')).toBe(1);
      await memoryctl.text('pin', RULE);

      const thread = await program.startThread();
      const [first] = await thread.turn('Build the ramp.', [say('Built.')]);
      expect(framesIn(first)).toEqual([expect.stringMatching(new RegExp(`${RULE}.*nine metres`))]);

      const other = { type: 'message', role: 'user', text: 'Paint the ferry.', at: new Date(Date.now() + 3_600_000) };
      fs.writeFileSync(`${account.home}/other.jsonl`, `${JSON.stringify(other)}\n`);
      await memoryctl.text('import', `${account.home}/other.jsonl`);
      expect(await memoryctl.text('recall')).toContain('Paint the ferry.');
      const [second, answered] = await thread.turn('Where are we?', [recall, say('At the ramp.')]);
      expect(framesIn(second)).toEqual(framesIn(first));
      expect(JSON.stringify(second.input)).toContain('Build the ramp.');
      expect(JSON.stringify(answered.input.at(-1))).toContain('Build the ramp.');
      expect((await memoryctl.history(thread.id)).userMessages).toEqual(thread.history.userMessages);
    });
  },
);

test.each([PI, OPENCODE_1, GEMINI])('$name goes on when memoryctl and its Node are gone', async ({ host, driver }) => {
  const { account, memoryctl, program } = await begin(driver, host);
  for (const { file } of (await memoryctl.json('setup', host, '--remove', '--dry-run')).changes)
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/\/bin\/node\b|\/dist\b/g, '$&-gone'));
  const [, last] = await program.send(host, 'Survey the pier.', [shell('echo $((4 + 5)) metres'), say('Nine.')]);
  expect(JSON.stringify(last.input)).toContain('9 metres');
  expect(countStored(account, 'Nine.')).toBe(0);
});

test('pi makes no request for the brief when it compacts after its answer', async () => {
  const { program } = await begin(Pi, 'pi');
  const thread = program.startThread();
  await thread.turn(`Survey the pier. ${RULE}`, [say('Surveyed.')]);
  const requests = await thread.turn('Go on.', [fillingContext(say('Going on.')), MARKDOWN]);
  expect(lanesOf(requests)).toEqual(['main', 'compaction']);
  const [next] = await thread.turn('What now?', [say('The gangway.')]);
  expect(framesIn(next)).toEqual([expect.stringContaining(RULE)]);
});

test.each([
  { ...OPENCODE_1, delegate: (task) => tool('task', { ...task, subagent_type: 'general' }) },
  { ...OPENCODE_2, delegate: (task) => tool('subagent', { ...task, agent: 'general' }) },
])('a subagent of $name gets the pins, and its own work after its compaction', async ({ driver, delegate }) => {
  const { memoryctl, program } = await begin(driver, 'opencode');
  await memoryctl.text('pin', RULE);
  const subagent = [shell('echo one > ramp.txt'), fillingContext(shell('true')), MARKDOWN, say('Sounded.')];
  const steps = [delegate({ description: 'Sound', prompt: 'Sound the ramp.' }), subagent, say('Surveyed.')];
  const [parent, started, , , compacted, last] = await (await program.startThread()).turn('Survey the dock.', steps);
  expect(framesIn(started)).toEqual([expect.stringContaining(RULE)]);
  expect(framesIn(compacted).at(-1)).toContain('Brief of');
  expect(framesIn(compacted).join()).not.toContain('Survey the dock.');
  expect(framesIn(last)).toEqual(framesIn(parent));
});
