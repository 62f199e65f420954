// What the README and the user docs show must exist.
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildProgram } from '../src/cli/program.js';
import { routes } from '../src/http/routes.js';
import { prompt, SESSION, writeSession } from './support/claude.js';
import { findAll, listCode, listFields, listRows, listSpans, readPage, USER_DOCS } from './support/docs.js';
import { newHome, ran, summary, user } from './support/home.js';
import { connect } from './support/mcp.js';

const COMMANDS_PAGE = readPage('docs/commands.md');
const program = await buildProgram();
const findCommand = (name) => program.commands.find((each) => [each.name(), ...each.aliases()].includes(name));
const listFlags = (command) => ['--help', ...command.options.flatMap(({ long, short }) => [long, short])];
const findFlags = (code) => findAll(code.split(/ (?:--|#|\||&&) /)[0], /(?<=^|[ [])--?[A-Za-z][\w-]*/g);
const firstWord = (code) => code.split(' ')[0];

/** The table rows that describe a command: its usage, and the shape of its JSON if the row gives one. */
const COMMAND_ROWS = listRows(COMMANDS_PAGE)
  .map(([usages, ...cells]) => ({ usages, shape: cells.flat().find((span) => /^\[?\{/.test(span)) }))
  .filter(({ usages, shape }) => usages.length > 0 && (shape || findCommand(firstWord(usages[0]))));

test('each command that is shown exists, with its flags', () => {
  const code = listCode(USER_DOCS);
  const usages = [
    ...COMMAND_ROWS.flatMap((row) => row.usages),
    ...code.filter((each) => findCommand(firstWord(each))),
    ...code.flatMap((each) => findAll(each, /^(?:\$ |.* \| )?memoryctl ([a-z]+(?: .*)?)$/g)),
  ];
  const unknown = usages.filter((usage) => {
    const command = findCommand(firstWord(usage));
    return !command || findFlags(usage).some((flag) => ![program, command].flatMap(listFlags).includes(flag));
  });
  expect(unknown).toEqual([]);
  expect(usages.flatMap(findFlags).length).toBeGreaterThan(30);
  expect(usages.map(firstWord)).toEqual(expect.arrayContaining(program.commands.map((each) => each.name())));
});

test('each flag that is shown alone belongs to a command', () => {
  const ofOtherPrograms = [
    '--allow-git',
    '--embed-all',
    '--install-links',
    '--no-extensions',
    '--pure',
    '--session-file',
    '--token',
  ];
  const known = [...[program, ...program.commands].flatMap(listFlags), ...ofOtherPrograms];
  const shown = listSpans(USER_DOCS).flatMap((span) => findAll(span, /^--[a-z][\w-]*/g));
  expect(shown.filter((flag) => !known.includes(flag))).toEqual([]);
  expect(shown.length).toBeGreaterThan(15);
});

test('the MCP tools are those that are shown, and take the arguments in their tables', async () => {
  const { client } = await connect(newHome(), '--allow-exec');
  const { tools } = await client.listTools();
  expect(findAll(USER_DOCS, /\bctx_\w+/g).sort()).toEqual(tools.map(({ name }) => name).sort());
  const shown = listRows(readPage('docs/agents.md')).flatMap(([[name], spans = []]) => {
    const tool = tools.find((each) => each.name === name);
    return tool ? spans.filter((span) => /^[a-z]\w*$/.test(span)).map((argument) => ({ tool, argument })) : [];
  });
  for (const { tool, argument } of shown)
    expect(JSON.stringify(tool.inputSchema), tool.name).toContain(`"${argument}":`);
  expect(shown.length).toBeGreaterThan(20);
});

test('the HTTP routes are those that are shown', () => {
  const served = routes({}, 'token', 1).routes.filter(({ method }) => method !== 'ALL');
  expect(findAll(USER_DOCS, /\b(?:GET|POST|PUT|DELETE) \/v1[\w/:]+/g).sort()).toEqual(
    served.map(({ method, path }) => `${method} ${path}`).sort(),
  );
});

test('the built library has the exports and methods that are shown', async () => {
  const library = await import('../dist/index.js');
  const { cwd, env } = newHome();
  const memory = library.openMemory({ cwd, env });
  onTestFinished(() => memory.close());
  // From its example to the next heading, the page names methods and error classes, and the commands with no method.
  const section = COMMANDS_PAGE.split(/^#+ /m).find((each) => each.includes('openMemory('));
  const names = listSpans(section).filter((span) => /^\w+$/.test(span));
  const withoutMethod = ['serve', 'setup', 'hook', 'mcp', 'browse', 'completion'];
  const shown = [
    ...program.commands.map((each) => each.name()),
    ...findAll(USER_DOCS, /\bmemory\.(\w+)\(/g),
    ...names,
  ].filter((name) => !withoutMethod.includes(name));
  expect(shown.filter((name) => typeof (memory[name] ?? library[name]) !== 'function')).toEqual([]);
  expect(names.length).toBeGreaterThan(4);
});

/** The paths of all the fields in a value, in the form that `listFields` gives. */
function listPaths(value, prefix = '') {
  if (Array.isArray(value)) return value.flatMap((each) => listPaths(each, prefix));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [prefix + key, ...listPaths(inner, `${prefix}${key}.`)]);
}

test('the JSON fields that are listed for a command are in its output', async () => {
  const home = newHome().place('demo');
  const item = { type: 'compaction', id: 'cmp_1', encrypted_content: 'gAAAA' };
  await home.importRecords([
    user('fix the fares'),
    summary('## Goal\n- Fix the fares.'),
    { type: 'state', thread: 't1', item },
    ran('pytest -q', 1, 'FAILED test_fares.py::test_round - assert 1 == 2\n1 failed'),
    summary('## Pending Tasks\n- Round the fares.'),
  ]);
  const threads = await home.memory.threads();
  const demo = threads.find(({ host, states }) => host === 'codex' && states > 2).id;
  const printed = new Map();
  const record = (name, stdout) => printed.set(name, [...(printed.get(name) ?? []), ...listPaths(JSON.parse(stdout))]);
  const run = (...args) => {
    const { stdout, stderr } = home.cli(['--json', ...args], { input: 'some output\n' });
    expect(stdout, stderr).not.toBe('');
    record(args[0], stdout);
  };
  run('status', '--all');
  run('recall', 'fares');
  run('recall', '--thread', 't1');
  run('pin', 'Round fares down');
  run('pins');
  await home.importRecords(['t3', 't4'].map((thread) => user('Never push to main.', { thread })));
  run('pins', '--suggest');
  run('threads');
  run('link');
  run('history', '.');
  run('states', '--thread', demo);
  run('log', '--thread', demo);
  run('log', '--turns', '--thread', demo);
  run('diff', '@index:1', 'latest', '--thread', demo);
  run('merge', '@index:1', 'latest', '--thread', demo);
  run('clone', 'latest', '--thread', demo);
  run('handoff', '--thread', demo, '-o', 'bundle.json');
  run('run', '--', process.execPath, '--version');
  run('filter');
  run('ledger');
  run('stats');
  run('import', home.write('torn.jsonl', `${JSON.stringify(user('go on', { thread: 't2' }))}\n{"torn\n`));
  run('backup', 'backup.db');
  run('forget', 't2', '--yes');
  run('gc');
  run('setup', 'claude');
  writeSession(home, [prompt('a', null, 'go on')]);
  run('inject', 't1@n1', '--into', SESSION);
  home.write('claude/settings.json', '{"torn');
  run('exclude', home.root);
  run('doctor');
  run('completion', 'bash');
  const server = home.start(['--json', 'serve', '--port', '0']);
  await vi.waitFor(() => record('serve', server.output.stdout), { timeout: 60_000 });
  server.child.kill();
  await server;
  record('embed', newHome({ embed: true }).cli(['--json', 'embed']).stdout);

  // These need a terminal or a real Codex, so the system and hosts tiers run them.
  const notRun = ['browse', 'checkpoint', 'consult'];
  const listed = COMMAND_ROWS.filter(({ shape }) => shape)
    .flatMap(({ usages, shape }) => listFields(shape).map((field) => [findCommand(firstWord(usages[0])).name(), field]))
    .filter(([name]) => !notRun.includes(name));
  expect(listed.filter(([name, field]) => !printed.get(name)?.includes(field))).toEqual([]);
  expect(listed.length).toBeGreaterThan(80);
});
