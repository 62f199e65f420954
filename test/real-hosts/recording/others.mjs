import { Copilot, nearingLimit } from '../rig/copilot/host.mjs';
import { Gemini } from '../rig/gemini/host.mjs';
import { OpenCode } from '../rig/opencode/host.mjs';
import { OpenCode2 } from '../rig/opencode/host2.mjs';
import { Pi } from '../rig/pi/host.mjs';
import { fillingContext } from '../rig/script.mjs';
import { say, shell, textState, tool } from '../rig/steps.mjs';

// One story for pi, OpenCode, Gemini CLI and Copilot CLI, in which the second summary drops a rule.

const REQUEST = 'The fares check is red, please fix it. Never edit files in migrations/ by hand.';
const SECOND = 'Run the migrations, and list the berths.';
const FIRST_MEMORY = {
  goal: 'Fix the fares check.',
  rule: 'Never edit files in `migrations/` by hand.',
  done: '`src/fares.js` now uses `Math.round`, since shared fares were rounded down (FACT-rounding).',
  next: 'Run `node scripts/migrate.js`.',
};
const SECOND_MEMORY = {
  goal: 'Bring the timetable database up to date.',
  done: 'Listed the berths, which are all free (FACT-berths).',
  next: 'Start Postgres on port 5432.',
};

const fixFares = (edit) => [
  shell('node scripts/fares.js', 1),
  edit,
  shell('node scripts/fares.js'),
  say('Shared fares now round to the nearest penny.'),
];
const migrate = [
  shell('node scripts/migrate.js', 1),
  shell('seq -f "berth %g is free on every day of the week" 3'),
  say('Postgres is down. All berths are free.'),
];
const tryBerth = ['In this fork, try berth 3.', [shell('echo berth 3 is free'), say('Berth 3 works.')]];

export async function recordPi(account) {
  const main = (await Pi.setUp(account)).startThread();
  const edits = [{ oldText: 'Math.floor', newText: 'Math.round' }];
  await main.turn(REQUEST, fixFares(tool('edit', { path: 'src/fares.js', edits })));
  await main.turn('Is that all?', [say('Yes.')]);
  await main.compact(piSummary(FIRST_MEMORY));
  await main.type('ls harbours', 2);
  await main.turn(SECOND, migrate);
  await main.turn('Go on.', [say('Waiting for Postgres.')]);
  await main.compact(piSummary(SECOND_MEMORY));
  const fork = main.fork();
  await fork.turn(...tryBerth);
  return [
    { name: 'main', ...main },
    { name: 'fork', ...fork, forkOf: main.id },
  ];
}

export async function recordOpenCode(account) {
  const opencode = await OpenCode.setUp(account);
  const main = await opencode.startThread();
  const edit = { filePath: `${account.project}/src/fares.js`, oldString: 'Math.floor', newString: 'Math.round' };
  await main.turn(REQUEST, fixFares(tool('edit', edit)));
  await main.compact(opencodeSummary(FIRST_MEMORY));
  await main.type('ls harbours');
  const fork = await main.fork();
  await fork.turn(...tryBerth);
  await main.turn(SECOND, migrate);
  await main.turn('Go on.', [fillingContext(say('Waiting.')), opencodeSummary(SECOND_MEMORY), say('Still waiting.')]);
  await main.turn('Delete the timetable.', [shell('echo deleted'), say('Done.')]);
  await main.undo();
  await opencode.quit();
  return [
    { name: 'main', ...main },
    { name: 'fork', ...fork, forkOf: main.id },
  ];
}

export async function recordOpenCode2(account) {
  const opencode = await OpenCode2.setUp(account);
  const main = await opencode.startThread();
  const edit = { path: 'src/fares.js', oldString: 'Math.floor', newString: 'Math.round' };
  await main.turn(REQUEST, fixFares([tool('read', { path: edit.path }), tool('edit', edit)]));
  await main.turn('Is that all?', [say('Yes.')]);
  await main.compact(opencode2Summary(FIRST_MEMORY));
  await main.type('ls harbours', 2);
  const fork = await main.fork();
  await fork.turn(...tryBerth);
  await main.turn(SECOND, migrate);
  await main.turn('Go on.', [fillingContext(say('Waiting.'))]);
  await main.turn('And now?', [opencode2Summary(SECOND_MEMORY), say('Still waiting.')]);
  await main.turn('Delete the timetable.', [shell('echo deleted'), say('Done.')]);
  await main.undo();
  await opencode.quit();
  return [
    { name: 'main', ...main },
    { name: 'fork', ...fork, forkOf: main.id },
  ];
}

export async function recordGemini(account) {
  const main = (await Gemini.setUp(account)).startThread();
  const edit = { file_path: 'src/fares.js', instruction: 'Round.', old_string: 'Math.floor', new_string: 'Math.round' };
  const compacting = (memory) => [fillingContext(shell('git status --short')), geminiSummary(memory), say('One file.')];
  await main.turn(REQUEST, fixFares(tool('replace', edit)));
  await main.turn('What is uncommitted?', compacting(FIRST_MEMORY));
  await main.turn(SECOND, migrate);
  await main.turn('What is uncommitted?', compacting(SECOND_MEMORY));
  return [{ name: 'main', ...main }];
}

/** Copilot CLI keeps the user's first 3 and last 16 messages, so the rule lies between those. */
export async function recordCopilot(account) {
  const copilot = await Copilot.setUp(account);
  const main = await copilot.startThread();
  const edit = { path: `${account.project}/src/fares.js`, old_str: 'Math.floor', new_str: 'Math.round' };
  for (const greeting of ['Hello.', 'This is the ferry project.', 'Ready?']) await main.turn(greeting, [say('Yes.')]);
  await main.turn(REQUEST, fixFares(tool('edit', edit)));
  await main.compact(copilotSummary(FIRST_MEMORY));
  await main.type('ls harbours', 2);
  const fork = await main.fork();
  await fork.turn(...tryBerth);
  await main.turn(SECOND, migrate);
  for (let berth = 1; berth <= 15; berth++) await main.turn(`And berth ${berth}?`, [say('Free.')]);
  const meanwhile = [shell('sleep 1'), copilotSummary(SECOND_MEMORY)];
  await main.turn('Go on.', [nearingLimit(shell('git status --short')), meanwhile, say('Waiting for Postgres.')]);
  await main.turn('Delete the timetable.', [shell('echo deleted'), say('Done.')]);
  await main.undo();
  await copilot.quit();
  return [
    { name: 'main', ...main },
    { name: 'fork', ...fork, forkOf: main.id },
  ];
}

function copilotSummary({ goal, rule, done, next }) {
  const elements = {
    overview: [goal, rule].filter(Boolean).join(' '),
    work_done: `- [x] ${done}`,
    technical_details: '- The project is plain Node.',
    next_steps: `- ${next}`,
  };
  const text = Object.entries(elements).map(([tag, content]) => `<${tag}>\n${content}\n</${tag}>\n`);
  return textState(`${text.join('')}\n<checkpoint_title>Ferry work</checkpoint_title>`);
}

const markdown = (sections) =>
  textState(
    Object.entries(sections)
      .map(([title, item]) => (item === '' ? title : `${title}\n- ${item ?? '(none)'}\n`))
      .join('\n'),
  );

const piSummary = ({ goal, rule, done, next }) =>
  markdown({
    '## Goal': goal,
    '## Constraints & Preferences': rule,
    '## Progress': '',
    '### Done': `[x] ${done}`,
    '### Blocked': undefined,
    '## Next Steps': next,
  });

const opencodeSummary = ({ goal, rule, done, next }) =>
  markdown({
    '## Objective': goal,
    '## Important Details': rule,
    '## Work State': '',
    '### Completed': done,
    '### Blocked': undefined,
    '## Next Move': next,
  });

const opencode2Summary = ({ goal, rule, done, next }) =>
  markdown({
    '## Objective': goal,
    '## Requirements': rule,
    '## Decisions': undefined,
    '## Work State': '',
    '### Completed': done,
    '## Next Move': next,
  });

function geminiSummary({ goal, rule = '(none)', done, next }) {
  const children = {
    overall_goal: [goal],
    active_constraints: [`- ${rule}`],
    task_state: [`1. [DONE] ${done}`, `2. [TODO] ${next}`],
  };
  const child = ([tag, lines]) => `    <${tag}>\n${lines.map((line) => `        ${line}\n`).join('')}    </${tag}>\n`;
  return textState(`<state_snapshot>\n${Object.entries(children).map(child).join('\n')}</state_snapshot>`);
}
