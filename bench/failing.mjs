// What the brief calls failing on real threads. The answer key is each transcript, read by patterns of this file's own.
import { readThreads, writeUpTo } from './briefs.mjs';
import { share, withHome } from './support.mjs';

const TESTS = /\b(?:pytest|jest|vitest|rspec|(?:go|cargo|make|just|npm|pnpm|yarn|bun|mise)(?: run)? test)\b/;
const LINT = /\b(?:lint|eslint|clippy|ruff check|go vet)\b/;
const WHOLE = /\.\/\.\.\.|(?:test[\w:]*|jest|vitest run|rspec)(?: -q)?(?: 2>&1)?(?: \||$)/;
const FAILED_TEST = /^(?:\[\S+\] )? *--- FAIL: |^FAILED \S|^test result: FAILED|^ *Tests:? +[1-9]\d* failed/m;
const PASSED = /^(?:\[\S+\] )?ok\s|\b[1-9]\d* passed/m;
const TROUBLE = /\bFAIL|\b[1-9]\d* (?:failed|issues?:|problems?)|task failed/;

/** Each thread has a store of its own, so that no other thread settles its failures. */
export async function failing({ sessions }) {
  const tally = { red: 0, listed: 0, green: 0, accused: 0 };
  for (const thread of readThreads(sessions)) {
    const runs = readRuns(thread.rows);
    // What fails on stashed files is an experiment.
    const tests = runs.filter(({ command }) => TESTS.test(command) && !/\n|git stash/.test(command));
    const red = tests.find(({ output }) => FAILED_TEST.test(output));
    const [test, lint] = [
      tests.at(-1),
      runs.findLast(({ command }) => LINT.test(command) && !/^g(?:it|h) /.test(command)),
    ];
    const isWhole = test && WHOLE.test(test.command) && !/ -(?:run|k|t) /.test(test.command);
    const endedGreen = isWhole && !test.failed && PASSED.test(test.output) && !lint?.failed;
    if (!red && !endedGreen) continue;
    await withHome((home) => {
      const listFailing = (end) => {
        home.cli(['import', writeUpTo(home, thread, end)]);
        return home.json(['recall', '--thread', thread.id]).failing;
      };
      if (red) {
        tally.red++;
        if (listFailing(red.row + 1).some(({ command }) => command.startsWith(red.command.slice(0, 30))))
          tally.listed++;
      }
      if (endedGreen) {
        tally.green++;
        if (listFailing(thread.rows.length).length > 0) tally.accused++;
      }
    });
  }
  return [
    share("A thread's first failed test run, listed right after it", tally.listed / tally.red, 95, `of ${tally.red}`),
    {
      ...share('Threads that ended green and have a failing row', tally.accused / tally.green),
      most: 10,
      note: `of ${tally.green}`,
    },
  ];
}

/** The commands of a Claude Code or Codex transcript that ended within their call, each with the row of its result. */
function readRuns(rows) {
  const commands = new Map();
  const runs = [];
  for (const [row, { isSidechain, message, payload }] of rows.entries()) {
    const items = payload ? [payload] : !isSidechain && Array.isArray(message?.content) ? message.content : [];
    for (const item of items) {
      if (item.name === 'Bash') commands.set(item.id, item.input.command);
      if (item.name === 'exec_command') commands.set(item.call_id, readCommand(item.arguments));
      const command = commands.get(item.tool_use_id ?? item.call_id);
      const output = item.type === 'tool_result' ? item.content : item.output;
      if (!command || typeof output !== 'string' || /^Process running/m.test(output)) continue;
      const failed = item.is_error || /^Process exited with code [1-9]/m.test(output) || TROUBLE.test(output);
      runs.push({ row, command, output, failed });
    }
  }
  return runs;
}

function readCommand(json) {
  try {
    return JSON.parse(json).cmd;
  } catch {
    return undefined; // a model may write arguments that are no JSON
  }
}
