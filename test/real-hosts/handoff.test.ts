import { afterAll, beforeAll, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Claude } from './rig/claude/host.mjs';
import * as claudeSteps from './rig/claude/steps.mjs';
import { Codex } from './rig/codex/host.mjs';
import * as codexSteps from './rig/codex/steps.mjs';
import { surveyThread } from './rig/codex/survey.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { opaqueItems, receivedOf, userTexts } from './rig/model-input.mjs';

const STEPS = { codex: codexSteps, claude: claudeSteps };
const PURPOSE = 'Chart the south pier.';
const users = [];
const sent = {};
let sender;

async function newUser() {
  const account = new Account();
  const user = {
    account,
    codex: await Codex.setUp(account),
    claude: await Claude.setUp(account),
    memoryctl: new Memoryctl(account),
  };
  users.push(user);
  return user;
}

/** Everything that the model gets, an item to a line: its text, or the facts in it if it is encrypted. */
const readable = (input) =>
  input
    .flatMap((item) => (item.type === 'compaction' ? `encrypted ${knownFacts([item])}` : userTexts([item])))
    .join('\n');

const inOrder = (...texts) => new RegExp(texts.map((text) => text.replace(/[^\w ]/g, '\\$&')).join('[^]*'));

beforeAll(async () => {
  sender = await newUser();
  const { say, shell, textState } = claudeSteps;
  const claude = sender.claude.startThread();
  await claude.turn('Survey the north pier.', [say('Done.')]);
  await claude.compact(textState('2. Key Technical Concepts:\n   - `data/piers.json` gives 9 metres (FACT-depth).'));
  await claude.turn('Survey the ramp.', [say('Done too.')]);
  await claude.compact(textState('2. Key Technical Concepts:\n   - `data/ramp.json` gives 40 tonnes (FACT-ramp).'));
  await claude.turn('Check the radio.', [say('Channel 16 works (FACT-radio).')]);
  const codex = await surveyThread(sender.codex);

  for (const [host, thread] of Object.entries({ claude, codex })) {
    const failing = (host === 'claude' ? shell : codexSteps.shell)("sh -c 'echo buoy adrift; exit 3'", 3);
    await thread.turn('Test the buoy.', [failing, STEPS[host].say('It has drifted (FACT-buoy).')]);
    const file = `${sender.account.home}/${host}.json`;
    await sender.memoryctl.json('handoff', '--thread', thread.id, '--purpose', PURPOSE, '-o', file);
    sent[host] = { file, thread };
  }
  await sender.codex.quit();
});
afterAll(() => Promise.all(users.map(({ codex }) => codex.quit())));

test.for([
  ['codex', 'codex'],
  ['codex', 'claude'],
  ['claude', 'codex'],
  ['claude', 'claude'],
])('a bundle from %s resumes in the %s of another user', async ([from, to]) => {
  const receiver = await newUser();
  const { file, thread } = sent[from];
  const clone = await receiver.memoryctl.json('clone', file, '--to', to);
  const [{ input, body }] = await receiver[to].thread(clone.id).turn('Go on.', [STEPS[to].say('Going on.')]);

  expect(knownFacts(input)).toEqual(['FACT-buoy', 'FACT-depth', 'FACT-radio', 'FACT-ramp']);
  const { userMessages } = thread.history;
  expect(readable(input)).toMatch(
    inOrder(
      ...userMessages,
      'Failed, and was not run again',
      'buoy adrift',
      PURPOSE,
      'You are not the agent that sent it',
      'Go on.',
    ),
  );
  expect(receivedOf(userMessages, input)).toEqual([]);
  expect(opaqueItems(input)).toHaveLength(from === 'codex' && to === 'codex' ? 2 : 0);
  if (to === 'claude') expect(JSON.stringify(body)).not.toMatch(/[\w-]{900}/);
  expect(clone.digested).toEqual(from === 'codex' && to === 'claude' ? ['n1', 'n3'] : []);

  const history = await receiver.memoryctl.history(clone.id);
  expect(history.userMessages).toEqual(['Go on.']);
  expect(await receiver.memoryctl.json('threads')).toContainEqual(
    expect.objectContaining({ id: clone.id, cwd: receiver.account.project }),
  );
  expect(await receiver.memoryctl.breaks(clone.id)).toEqual([]);
});

test("with --as the receiver's own state comes last, although the others' are newer", async () => {
  const { codex, claude, memoryctl } = await newUser();
  const own = await codex.startThread();
  await own.turn('You are the pilot.', [codexSteps.say('I am (FACT-pilot).')]);
  await own.compact(codexSteps.opaqueState());
  await own.turn('Wait for the others.', [codexSteps.say('Waiting.')]);
  const cook = await codex.startThread();
  await cook.turn('You are the cook.', [codexSteps.say('I am (FACT-cook).')]);
  await cook.compact(codexSteps.opaqueState());
  const purser = claude.startThread();
  await purser.turn('You are the purser.', [claudeSteps.say('I am.')]);
  await purser.compact(claudeSteps.textState('2. Key Technical Concepts:\n   - I keep `fares.csv` (FACT-purser).'));
  await codex.quit();

  const name = (host, { id }) => `${host} ${id.slice(-8)}`;
  const states = [purser, own, cook].map(({ id }) => `${id}@latest`);
  const resumed = async ({ id }) =>
    readable((await codex.thread(id).turn('Who are you?', [codexSteps.say('Me.')]))[0].input);
  const others = [name('codex', cook), 'encrypted FACT-cook', name('claude', purser), 'FACT-purser'];
  const ownLast = [`You are ${name('codex', own)}`, 'encrypted FACT-pilot', 'Wait for the others.', 'Who are you?'];

  const neutral = await resumed((await memoryctl.json('merge', ...states, '--to', 'codex')).clone);
  expect(neutral).toMatch(
    inOrder(name('codex', own), 'encrypted FACT-pilot', ...others, 'You are none of those agents', 'Who are you?'),
  );

  const merged = await resumed((await memoryctl.json('merge', ...states, '--as', own.id)).clone);
  expect(merged).toMatch(inOrder('You are the pilot.', ...others, ...ownLast));
  expect(merged.match(/FACT-pilot/g)).toHaveLength(1);
  expect(merged).not.toContain('You are the cook.');

  const handed = await resumed(await memoryctl.json('clone', sent.codex.file, '--as', own.id));
  expect(handed).toMatch(
    inOrder('You are the pilot.', name('codex', sent.codex.thread), 'encrypted FACT-depth', PURPOSE, ...ownLast),
  );

  await codex.quit();
  const [{ input }] = await codex.script.play([codexSteps.opaqueState()], () =>
    memoryctl.json('merge', ...states, '--as', own.id, '--fold'),
  );
  expect(readable(input)).toMatch(inOrder(...others, ...ownLast.slice(0, 2)));
});
