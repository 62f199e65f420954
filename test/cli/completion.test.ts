import { expect, test } from 'vitest';
import { buildProgram } from '../../src/cli/program.js';
import { complete } from '../../src/cli/completion/complete.js';
import { newHome, user } from '../support/home.js';

const wordsIn = (found) => (typeof found === 'string' ? found : found.map(({ word }) => word));

test('every command and every option in the help is offered, and no hidden one', async () => {
  const { env } = newHome();
  const program = await buildProgram();
  const offered = async (line) => wordsIn(await complete(program, line, env));
  const names = program.commands.flatMap((command) => [command.name(), ...command.aliases()]);
  expect(await offered('memoryctl ')).toEqual([...names, 'help']);
  for (const command of program.commands) {
    const own = command.options.filter((option) => !option.hidden).map((option) => option.long);
    expect(await offered(`memoryctl ${command.name()} -`)).toEqual([...own, '--help', '--json', '-C']);
  }
});

test.each([
  ['--json -C "a b" thr', ['threads']],
  ['help dif', ['diff']],
  ['list --th', ['--thread']],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['sea', ['search']],
  ['search --sort t', ['timeline']],
  ['recall --sort ', ['relevance', 'timeline']],
  ['recall --type co', ['command']],
  ['log --role=u', ['--role=user']],
  ['recall --files a.py ', 'files'],
  ['recall --files a.py --li', ['--limit']],
  ['recall --limit ', []],
  ['serve --host ', []],
  ['clone ./bun', 'files'],
  ['handoff --format ', ['json', 'md']],
  ['-C ', 'folders'],
  ['run --quiet -- ', 'programs'],
  ['run -- pytest --qu', 'files'],
  ['recall "an open quo', []],
])('memoryctl %s', async (line, expected) => {
  expect(wordsIn(await complete(await buildProgram(), `memoryctl ${line}`, newHome().env))).toEqual(expected);
});

test("states are the named thread's, and an id that a shell would act on is not offered", async () => {
  const home = newHome().place('demo');
  await home.importRecords([user('hello', { thread: '$(touch x)' }), user('hello')]);
  const offered = (line) => home.cli(['completion', 'bash', '--line', line]).stdout.match(/^.*(?=\t)/gm) ?? [];
  expect(offered('memoryctl log --thread ').sort()).toEqual(['3c10ec1c', 't1']);
  expect(offered('memoryctl diff --thread ec1c n').join(' ')).toBe('n7 n6 n5 n4 n3 n2 n1');
  expect(offered('memoryctl merge ec1c@n1..l')).toEqual(['ec1c@n1..latest']);
  expect(offered('memoryctl merge --thread nosuch ')).toEqual([]);
});
