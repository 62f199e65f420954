import { Claude } from '../rig/claude/host.mjs';
import { say, shell, textState, tool } from '../rig/claude/steps.mjs';
import { asSubagent, fillingContext } from '../rig/script.mjs';

const RULE = 'The user said never to edit files in `migrations/` by hand.';
const QUESTION = 'Which crossing should move?';

/** A session whose second summary drops a rule, and a fork of it. */
export async function recordClaude(account) {
  const claude = await Claude.setUp(account);
  const main = claude.startThread();
  const fares = `${account.project}/src/fares.js`;

  await main.turn('The fares check is red, please fix it. Never edit files in migrations/ by hand.', [
    shell('node scripts/fares.js', 1),
    tool('Read', { file_path: fares }),
    tool('Edit', { file_path: fares, old_string: 'Math.floor', new_string: 'Math.round' }),
    shell('node scripts/fares.js'),
    say('Shared fares were rounded down. They now round to the nearest penny.'),
  ]);
  await main.compact(
    summary({
      intent: ['Fix the fares check.', RULE],
      errors: ['`node scripts/fares.js` got 416 instead of 417; fixed with `Math.round` in `src/fares.js`.'],
      pending: ['Check the timetable.'],
    }),
  );

  await main.turn('Check the timetable, and run the migrations in the background.', [
    shell('node scripts/timetable.js'),
    shell('sleep 1; node scripts/migrate.js', 1, { run_in_background: true }),
    shell('node -e "setTimeout(() => {}, 3000)"'),
    say('The timetable has one warning. The migrations failed.'),
  ]);
  await main.turn(
    'Have a subagent find the clash, then ask me what to move.',
    [
      tool('Agent', {
        description: 'Find the clash',
        prompt: 'Find the timetable warning and report it.',
        subagent_type: 'general-purpose',
        run_in_background: false,
      }),
      asSubagent(shell('node scripts/timetable.js | grep WARN'), say('Berth 4 is booked twice, at crossing 650.')),
      fillingContext(ask(QUESTION, ['The morning one', 'The evening one'])),
      summary({
        intent: ['Resolve the clash in the timetable.'],
        errors: ['`node scripts/migrate.js` is still failing with `ECONNREFUSED 127.0.0.1:5432`.'],
        pending: ['Move one crossing away from berth 4.'],
      }),
      say('I will move the evening crossing.'),
    ],
    { [QUESTION]: 'The evening one' },
  );
  await main.turn('Move it to berth 2.', [say('The evening crossing now uses berth 2.')]);
  await main.compact(
    summary({
      intent: ['Resolve the clash in the timetable.'],
      errors: ['None.'],
      pending: ['Tell the harbour master that the evening crossing uses berth 2.'],
    }),
  );
  await main.turn('What is uncommitted?', [shell('git status --short'), say('Only src/fares.js.')]);

  const fork = main.fork();
  await fork.turn('In this fork, try berth 3 instead.', [shell('echo berth 3 is free'), say('Berth 3 works too.')]);
  return [
    {
      name: 'main',
      ...main,
      answers: [{ question: QUESTION, answer: 'The evening one' }],
      subagentCommands: [{ command: 'node scripts/timetable.js | grep WARN', exitCode: 0 }],
    },
    { name: 'fork', ...fork, forkOf: main.id },
  ];
}

function ask(question, labels) {
  const options = labels.map((label) => ({ label, description: `Move ${label.toLowerCase()}.` }));
  return tool('AskUserQuestion', { questions: [{ question, header: 'Crossing', options, multiSelect: false }] });
}

function summary({ intent, errors, pending }) {
  const sections = {
    '1. Primary Request and Intent': intent,
    '4. Errors and fixes': errors,
    '7. Pending Tasks': pending,
  };
  const format = ([title, items]) => [`${title}:`, ...items.map((item) => `   - ${item}`)].join('\n');
  return textState(Object.entries(sections).map(format).join('\n\n'));
}
