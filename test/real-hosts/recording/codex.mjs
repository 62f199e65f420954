import fs from 'node:fs';
import { Codex } from '../rig/codex/host.mjs';
import { call, opaqueState, patch, plan, polledShell, say, shell, textState, tool } from '../rig/codex/steps.mjs';
import { History } from '../rig/history.mjs';
import { asSubagent } from '../rig/script.mjs';

const DIRECT_MODEL = 'gpt-5.5';
const SLOW_COMMAND = 'echo sailing; sleep 2; echo docked; exit 3';

/** One short thread for each way that Codex writes history. */
export async function recordCodex(account) {
  const tides = `${account.home}/tides-server.mjs`;
  fs.copyFileSync(new URL('tides-server.mjs', import.meta.url), tides);
  const codex = await Codex.setUp(account, {
    settings: {
      'mcp_servers.tides.command': 'node',
      'mcp_servers.tides.args': [tides],
      'mcp_servers.tides.required': true,
      'features.default_mode_request_user_input': true,
    },
  });
  const threads = {
    ...(await directCalls(codex)),
    ...(await delegation(codex)),
    ...(await questions(codex)),
    ...(await legacyCodeMode(codex)),
    ...(await archived(codex)),
  };
  await codex.quit();
  return Object.entries(threads).map(([name, thread]) => ({ name, ...thread }));
}

async function directCalls(codex) {
  const direct = await codex.startThread({ model: DIRECT_MODEL });
  await direct.turn('The fares check is red. Fix it, and keep all prices in whole pence.', [
    plan({ 'Fix the rounding': 'in_progress', 'Try a crossing': 'pending' }),
    shell('node scripts/fares.js', 1),
    patch(`*** Update File: src/fares.js
@@
-export const fare = (pence, share) => Math.floor(pence / share);
+export const fare = (pence, share) => Math.round(pence / share);`),
    shell('node scripts/fares.js'),
    say('Shared fares were rounded down. They now round to the nearest penny.'),
  ]);
  await direct.compact(opaqueState());
  await direct.userShell('git status --short');
  await direct.turn('Try a crossing at high tide.', [
    call('high_tide', { port: 'Oban' }, 'mcp__tides'),
    polledShell(SLOW_COMMAND, 3),
    say('High tide is at 14:05. The crossing docked but exited with 3.'),
  ]);

  const fork = await direct.fork({ model: DIRECT_MODEL });
  await fork.turn('In this fork, look only at the migrations.', [shell('ls migrations'), say('There is one.')]);
  await fork.compact(opaqueState());

  await direct.turn('Delete the fares check.', [shell('echo would delete scripts/fares.js'), say('Ready to.')]);
  await direct.revertLastTurn();
  await direct.turn('Keep the fares check. What changed?', [shell('git diff --stat'), say('Only src/fares.js.')]);
  await direct.compact(opaqueState());
  return { direct, fork: { ...fork, forkOf: direct.id } };
}

async function delegation(codex) {
  const parent = await codex.startThread();
  await parent.turn('We sail from Oban only.', [say('Noted.')]);
  await parent.compact(opaqueState());
  const command = 'sleep 1; node scripts/timetable.js | grep WARN';
  const requests = await parent.turn('Have a subagent check the timetable.', [
    call('spawn_agent', { task_name: 'timetable', message: 'Check the timetable for clashes.' }, 'collaboration'),
    call('wait_agent', { timeout_ms: 30_000 }, 'collaboration'),
    asSubagent(shell(command), say('Berth 4 is booked twice, at crossing 650.')),
    say('The subagent found one clash, at berth 4.'),
  ]);
  const id = requests.find(({ lane }) => lane === 'subagent').body.client_metadata.thread_id;
  const history = new History();
  history.add(null, [shell(command)]);
  return { parent, subagent: { id, history, subagentOf: parent.id } };
}

async function questions(codex) {
  const thread = await codex.startThread();
  const server = await codex.server();
  server.onRequest = () => ({ answers: { deck: { answers: ['Upper deck'] } } });
  const options = [
    { label: 'Upper deck', description: 'Open air.' },
    { label: 'Car deck', description: 'Under cover.' },
  ];
  await thread.turn('Add bicycle spaces.', [
    call('request_user_input', {
      questions: [{ id: 'deck', header: 'Deck', question: 'Where do bicycles go?', options }],
    }),
    tool('mcp__tides__high_tide', { port: 'Craignure' }),
    call('send_message_to_user_async', { message: 'Bicycles go on the upper deck.' }),
    call('request_user_input_async', { questions: [{ title: 'How many spaces?', options: ['Twelve', 'Twenty'] }] }),
    say('I will add them once I know how many.'),
  ]);
  await thread.turn('Twenty', [say('Twenty spaces on the upper deck.')]);
  return { questions: { ...thread, answers: [{ question: 'Where do bicycles go?', answer: 'Upper deck' }] } };
}

async function legacyCodeMode(codex) {
  await codex.configure({ compaction: 'text' });
  const legacy = await codex.startThread({ historyMode: 'legacy' });
  await legacy.turn('Run the migrations, then try a crossing.', [
    plan({ Migrate: 'in_progress', 'Try a crossing': 'pending' }),
    shell('node scripts/migrate.js', 1),
    polledShell(SLOW_COMMAND, 3),
    patch('*** Add File: NOTES.md\n+Start the services before migrating.'),
    say('Both failed. I left a note in NOTES.md.'),
  ]);
  await legacy.compact(textState('## Open failures\n- `node scripts/migrate.js` fails: nothing listens on 5432.'));
  await legacy.turn('Show me the note.', [shell('cat NOTES.md'), say('It says to start the services first.')]);
  return { legacy };
}

async function archived(codex) {
  const thread = await codex.startThread({ model: DIRECT_MODEL });
  await thread.turn('Which branch is this? Größe 日本語 ⛴', [shell('git branch --show-current'), say('main')]);
  await thread.request('thread/archive');
  return { archived: thread };
}
