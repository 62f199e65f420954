import { expect, test } from 'vitest';
import {
  compaction,
  node,
  prompt,
  reply,
  SESSION,
  sessionText,
  tool,
  toolResult,
  toolUse,
  writeSession,
} from '../support/claude.js';
import { commandsIn, newHome, textOf, userTexts } from '../support/home.js';

async function read(lines) {
  const home = newHome();
  writeSession(home, lines);
  return { home, log: await home.memory.log() };
}
const start = [prompt('u1', null, 'first'), reply('a1', 'u1', 'ok')];

test("the user's words are told from all else in the user's voice", async () => {
  const { log } = await read([
    prompt('u1', null, [
      { type: 'text', text: '<ide_opened_file>a.ts</ide_opened_file>' },
      { type: 'text', text: 'typed' },
    ]),
    node('q1', 'u1', {
      type: 'attachment',
      attachment: { type: 'queued_command', commandMode: 'prompt', prompt: 'mid-turn' },
    }),
    prompt('u2', 'q1', 'a skill body', { isMeta: true }),
    prompt('u3', 'u2', '<command-name>/compact</command-name>\n<command-args>keep rules</command-args>'),
    prompt('u4', 'u3', '<local-command-stdout>Compacted</local-command-stdout>'),
    prompt(
      'u5',
      'u4',
      '<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>PR 4</command-args>',
    ),
    prompt('u6', 'u5', [{ type: 'text', text: '[Request interrupted by user]' }]),
    tool(
      't1',
      'u6',
      'Bash',
      { command: 'git push' },
      "The user doesn't want to proceed. To tell you how to proceed, the user said:\nI push myself",
      { error: true },
    ),
    tool(
      't2',
      't1',
      'AskUserQuestion',
      {},
      'User has answered your questions: "Which store?"="Postgres". You can now continue.',
    ),
    prompt('s1', null, 'a task for a subagent', { isSidechain: true }),
    { type: 'queue-operation', content: 'typed' },
  ]);
  expect(userTexts(log)).toEqual(['typed', 'mid-turn', '/review PR 4', 'I push myself', 'Postgres']);
  expect(log.slice(-2).map((each) => each.repliedTo)).toEqual(['refused: "git push"', 'answered: "Which store?"']);
  expect(commandsIn(log)).toEqual([]);
});

test('a rewind undoes its branch, states included, and going back restores it', async () => {
  const rewound = [
    ...start,
    prompt('u2', 'a1', 'graphql'),
    reply('a2', 'u2', 'ok'),
    compaction('s1', 'a2', '- graphql'),
    prompt('u3', 'a1', 'rest'),
  ];
  expect((await read(rewound)).log.map((each) => each.text)).toEqual(['first', 'ok', 'rest']);
  const { log } = await read([...rewound, prompt('u4', 's1', 'graphql after all')]);
  expect(log.map((each) => each.text ?? each.type)).toEqual([
    'first',
    'ok',
    'graphql',
    'ok',
    'state',
    'graphql after all',
  ]);
});

test('a closing last-prompt record picks the live branch, unless the work goes on', async () => {
  const lines = [...start, prompt('u2', 'a1', 'second'), { type: 'last-prompt', leafUuid: 'a1' }];
  expect(userTexts((await read(lines)).log)).toEqual(['first']);
  expect(userTexts((await read([...lines, reply('a2', 'u2', 'ok')])).log)).toEqual(['first', 'second']);
});

test('parallel calls, missing parents, pointers past a compaction and repeated rows undo nothing', async () => {
  const { log } = await read([
    start,
    toolUse('x', 'a1', 'Bash', { command: 'one' }),
    toolUse('y', 'x', 'Bash', { command: 'two' }),
    toolResult('ry', 'y', 'Exit code 2\nno', { error: true }),
    toolResult('rx', 'x', 'yes'),
    prompt('u2', 'never-written', 'second'),
    reply('a2', 'u2', 'ok'),
    compaction('s1', 'a2', '- notes'),
    start,
    prompt('u3', 'a2', 'third'),
  ]);
  expect(userTexts(log)).toEqual(['first', 'second', 'third']);
  expect(commandsIn(log)).toEqual([
    ['two', 2],
    ['one', 0],
  ]);
  expect(log.filter((each) => each.type === 'state')).toHaveLength(1);
});

test('an exit code is taken only where the transcript gives one', async () => {
  const notice =
    '<task-notification><task-id>b1</task-id><summary>Background command "make" failed with exit code 2</summary></task-notification>';
  const { log } = await read([
    start,
    tool('t1', 'a1', 'Bash', { command: 'old failure' }, 'boom', { error: true }),
    tool('t2', 't1', 'Bash', { command: 'grep x' }, '', {
      toolUseResult: { returnCodeInterpretation: 'No matches found' },
    }),
    tool('t3', 't2', 'Bash', { command: 'make' }, 'Command running in background with ID: b1.'),
    tool('t4', 't3', 'Bash', { command: 'serve' }, 'Command running in background with ID: b2.'),
    prompt('n1', 't4', notice),
    prompt('u2', 'n1', '<bash-input>ls</bash-input>'),
    prompt('u3', 'u2', '<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>'),
  ]);
  expect(commandsIn(log)).toEqual([
    ['old failure', null],
    ['grep x', 1],
    ['make', 2],
    ['serve', null],
    ['ls', null],
  ]);
  expect(log.filter((each) => each.failed).map((each) => each.command)).toEqual(['old failure', 'make']);
});

test('a side file is looked for only beside the transcript, and its absence is told', async () => {
  const home = newHome();
  const toolUseResult = { stdout: 'the start', persistedOutputPath: home.write('private.txt', 'not for import') };
  writeSession(home, [start, tool('t1', 'a1', 'Bash', { command: 'make' }, '<persisted-output>', { toolUseResult })]);
  const { ref } = (await home.memory.log()).at(-1);
  expect(textOf(await home.memory.recover(ref))).toBe('the start');
  expect(home.warnings).toEqual([expect.stringContaining('had already cut')]);
});

test('a partial compaction says what it covers', async () => {
  const partial = (id, direction) => compaction(id, 'a1', '- notes', { summarizeMetadata: { direction } });
  const { home } = await read([start, partial('s1', 'from'), partial('s2', 'up_to'), compaction('s3', 's2', '- all')]);
  expect((await home.memory.states()).map((each) => each.covers)).toEqual(['tail', 'head', 'all']);
});

test('a fork imported before its parent gets its earlier history and its numbers later', async () => {
  const home = newHome();
  const id = (digit) => `${digit}`.repeat(36);
  const shared = compaction(id(3), id(2), '- second summary');
  const fork = SESSION.replace(/a1$/, 'f1');
  writeSession(home, [shared, prompt(id(4), id(3), 'in the fork')], fork);
  expect((await home.memory.states({ thread: fork })).map((each) => each.number)).toEqual([1]);
  writeSession(home, [
    prompt(id(1), null, 'early rule'),
    compaction(id(2), id(1), '- first summary'),
    shared,
    prompt(id(5), id(3), 'in the parent'),
  ]);
  expect((await home.memory.states({ thread: fork })).map((each) => each.number)).toEqual([1, 2]);
  expect(userTexts(await home.memory.log({ thread: fork }))).toEqual(['early rule', 'in the fork']);
});

test("words beside a tool's result or an interruption are the user's; an unflagged summary is a state", async () => {
  const text = (words) => ({ type: 'text', text: words });
  const { log } = await read([
    start,
    toolUse('x', 'a1', 'Bash', { command: 'npm i' }),
    prompt('r', 'x', [{ type: 'tool_result', tool_use_id: 'toolu_x', content: '' }, text('and be quick')]),
    prompt('u2', 'r', [text('[Request interrupted by user]'), text('no, use yarn')]),
    prompt('u3', 'u2', '<command-name>/stats</command-name>'),
    prompt('u4', 'u3', 'Stop hook feedback:\nlint failed'),
    prompt(
      's1',
      null,
      'This session is being continued from a previous conversation that ran out of context.\n- notes',
    ),
  ]);
  expect([userTexts(log), log.at(-1).type]).toEqual([['first', 'and be quick', 'no, use yarn'], 'state']);
});

test('a late system record is no rewind, and progress records hide none', async () => {
  const progress = Array.from({ length: 20 }, (_, n) => node(`p${n}`, 'a2', { type: 'progress' }));
  const { log } = await read([
    start,
    prompt('u2', 'a1', 'second'),
    reply('a2', 'u2', 'ok'),
    progress,
    prompt('u3', 'a2', 'rewound'),
    prompt('u4', 'a2', 'third'),
    node('late', 'a1', { type: 'system', subtype: 'turn_duration' }),
    prompt('u5', 'late', 'fourth'),
  ]);
  expect(userTexts(log)).toEqual(['first', 'second', 'third', 'fourth']);
});

test('an older copy of a transcript does not bring back what was rewound since', async () => {
  const home = newHome();
  const old = [start, prompt('u2', 'a1', 'drop the table')];
  const file = writeSession(home, [...old, prompt('u3', 'a1', 'keep the table')]);
  const copy = home.write(`claude/projects/-moved/${SESSION}.jsonl`, sessionText(home, old));
  for (const paths of [[], [copy], [file], []]) {
    await home.memory.import(paths);
    expect(userTexts(await home.memory.log())).toEqual(['first', 'keep the table']);
  }
});
