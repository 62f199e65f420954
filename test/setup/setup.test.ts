import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openContext } from '../../src/context/context.js';
import { parseJson } from '../../src/io/edit-json.js';
import { parseToml } from '../../src/io/edit-toml.js';
import { checkSetup } from '../../src/setup/check.js';
import { newHome } from '../support/home.js';

const SETTINGS = `\uFEFF{\r
  // mine\r
  "permissions": { "allow": [], "deny": ["Bash(git push:*)"] },\r
  "hooks": {\r
    "PostToolUse": [{ "matcher": "Edit", "hooks": [{ "type": "command", "command": "fmt" }] }] // keep\r
  }\r
}\r\n`;
const CONFIG = `# mine\nmodel = "x" # the best\n\n[mcp_servers.other]\ncommand = "other"\nenv = { API_KEY = "abc" }\n`;

const read = (home, name) => fs.readFileSync(path.join(home.root, name), 'utf8');
const json = (home, name) => parseJson(read(home, name).replace(/^\uFEFF/, ''));
const setup = (home, ...args) => JSON.parse(home.cli(['--json', 'setup', ...args]).stdout);
const problemsIn = (home) =>
  checkSetup(openContext(home)).flatMap(({ piece, problems }) =>
    problems.map(({ problem, fix }) => `${piece}: ${problem} Fix: ${fix}`),
  );

/** Every file in the hosts' homes, with its text. */
function snapshot({ root }) {
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => /^\.?(?:claude|codex)/.test(name));
  const files = names.filter((name) => fs.statSync(path.join(root, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(root, name), 'utf8')]));
}

test.each([
  ['claude', 'no files', {}],
  ['claude', 'empty settings', { 'claude/settings.json': '{}\n', 'claude/.claude.json': '{\n  "mcpServers": {}\n}' }],
  ['claude', 'comments, a BOM and CRLF', { 'claude/settings.json': SETTINGS }],
  ['claude', 'blank files', { 'claude/settings.json': '', 'claude/.claude.json': '{ }' }],
  ['claude', 'blanks in what is empty', { 'claude/settings.json': '{"permissions": {"allow": [\n]}, "hooks": { }}' }],
  [
    'claude',
    "a script of the user's that ends in our hook",
    { 'claude/settings.json': '{"hooks":{"PreCompact":[{"hooks":[{"command":"backup && memoryctl hook claude"}]}]}}' },
  ],
  ['codex', 'no files', {}],
  ['codex', 'empty tables', { 'codex/config.toml': '[sandbox_workspace_write]\n\n[mcp_servers]\n' }],
  ['codex', 'no last line break', { 'codex/config.toml': 'model = "x"' }],
  ['codex', 'no blank lines', { 'codex/config.toml': '[sandbox_workspace_write]\n# none\n[[x]]\na = 1' }],
  [
    'codex',
    'a comment below the table that is edited',
    { 'codex/config.toml': '[sandbox_workspace_write]\nnetwork_access = true\n\n# mine\n[projects."/a b"]\nb = 1\n' },
  ],
  ['codex', 'comments', { 'codex/config.toml': CONFIG }],
  ['codex', 'other roots', { 'codex/config.toml': '[sandbox_workspace_write]\nwritable_roots = ["/a"] # mine\n' }],
  [
    'codex',
    'the store as a root already',
    { 'codex/config.toml': '[sandbox_workspace_write]\nwritable_roots = ["STORE"]\n' },
  ],
])(
  '%s with %s: a dry run writes nothing, a second run changes nothing, and --remove restores every byte',
  (host, _, files) => {
    const home = newHome();
    for (const [name, text] of Object.entries(files)) home.write(name, text.replace('STORE', home.env.MEMORYCTL_HOME));
    const before = snapshot(home);
    const planned = setup(home, host, '--dry-run');
    expect([snapshot(home), fs.existsSync(home.env.MEMORYCTL_HOME)]).toEqual([before, false]);
    expect(setup(home, host).changes).toEqual(planned.changes);
    expect(planned.changes).toHaveLength(3);
    expect(setup(home, host).changes).toEqual([]);
    setup(home, host, '--remove');
    expect(snapshot(home)).toEqual(before);
  },
);

test("Claude Code keeps the user's rules and hooks, and is allowed only the tools that read", () => {
  const home = newHome();
  home.write('claude/settings.json', SETTINGS);
  expect(home.cli(['setup', 'claude', '--allow-exec']).stdout).toMatch(
    /Edited .*settings\.json: hooks[^]*\+ +"SessionStart"/,
  );
  const { permissions, hooks } = json(home, 'claude/settings.json');
  expect(permissions.deny).toEqual(['Bash(git push:*)']);
  expect(permissions.allow.map((rule) => rule.replace('mcp__memoryctl__ctx_', ''))).toEqual([
    'search',
    'brief',
    'recover',
    'status',
    'diff',
    'history',
  ]);
  expect(hooks.PostToolUse[0].hooks[0].command).toBe('fmt');
  expect(hooks.PreToolUse).toBeUndefined();
  expect(json(home, 'claude/.claude.json').mcpServers.memoryctl.args.slice(1)).toEqual(['mcp', '--allow-exec']);
});

test('Codex gets a writable store, the variables that it would not pass on, and advice on trust', () => {
  const home = newHome();
  expect(setup(home, 'codex').notes.join()).toContain('/hooks');
  const config = parseToml(read(home, 'codex/config.toml'));
  expect(config.sandbox_workspace_write.writable_roots).toEqual([home.env.MEMORYCTL_HOME]);
  expect(config.mcp_servers.memoryctl.env).toMatchObject({ CODEX_HOME: home.env.CODEX_HOME });
  expect(fs.existsSync(home.env.MEMORYCTL_HOME)).toBe(true);
});

test('the installed command runs with no PATH, for a store with an awkward name', () => {
  const home = newHome();
  home.env.MEMORYCTL_HOME = path.join(home.root, `it's "my" \${store}*`);
  setup(home, 'claude');
  expect(setup(home, 'claude').changes).toEqual([]);
  const [{ command }] = json(home, 'claude/settings.json').hooks.PreCompact[0].hooks;
  expect(spawnSync('/bin/sh', ['-c', command], { input: '{', env: { HOME: home.root } }).status).toBe(0);
  expect(problemsIn(home)).toEqual([expect.stringMatching(/^hook log: 1 hook call .*malformed payload/)]);
});

test("a moved program's hooks are replaced where they stand, and the user's additions stay", () => {
  const home = newHome();
  const [old, mine] = ['/old/node /old/memoryctl/dist/cli.cjs hook claude', 'mine'].map((command) => ({
    type: 'command',
    command,
  }));
  const hooks = { SessionStart: [{ hooks: [old] }, { hooks: [mine] }], PreCompact: [{ hooks: [old, mine] }] };
  home.write('claude/settings.json', JSON.stringify({ hooks }));
  home.write(
    'claude/.claude.json',
    JSON.stringify({ mcpServers: { memoryctl: { command: '/old/node', env: { MINE: '1' } } } }),
  );
  expect(problemsIn(home).join('\n')).toMatch(
    /hooks: .*starts \/old\/node, which is gone[^]*mcp: .*is gone[^]*skill: .*missing/,
  );
  setup(home, 'claude');
  expect(problemsIn(home)).toEqual([]);
  expect(json(home, 'claude/settings.json').hooks.SessionStart[1]).toEqual({ hooks: [mine] });
  expect(json(home, 'claude/.claude.json').mcpServers.memoryctl.env.MINE).toBe('1');
  setup(home, 'claude', '--remove');
  expect(json(home, 'claude/settings.json')).toEqual({
    hooks: { SessionStart: [{ hooks: [mine] }], PreCompact: [{ hooks: [mine] }] },
  });
});

test('a linked settings file stays a link, with its mode', () => {
  const home = newHome();
  const real = home.write('dotfiles/settings.json', '{}');
  fs.chmodSync(real, 0o640);
  fs.mkdirSync(home.env.CLAUDE_CONFIG_DIR);
  fs.symlinkSync(real, path.join(home.root, 'claude/settings.json'));
  setup(home, 'claude');
  expect(Object.keys(json(home, 'dotfiles/settings.json'))).toContain('hooks');
  expect(fs.statSync(real).mode & 0o777).toBe(0o640);
});

test('a link whose target is yet to be made stays a link', () => {
  const home = newHome();
  fs.mkdirSync(home.env.CLAUDE_CONFIG_DIR);
  fs.symlinkSync('../dotfiles/settings.json', path.join(home.root, 'claude/settings.json'));
  setup(home, 'claude');
  expect(Object.keys(json(home, 'dotfiles/settings.json'))).toContain('hooks');
});

test('a store that has moved does not stay writable, and any shell can undo the setup', () => {
  const home = newHome();
  const config = '[sandbox_workspace_write]\nwritable_roots = []\n';
  home.write('codex/config.toml', config);
  setup(home, 'codex', '--allow-exec');
  home.env.MEMORYCTL_HOME += '2';
  expect(problemsIn(home)[0]).toMatch(/Fix: memoryctl setup codex --allow-exec$/);
  setup(home, 'codex');
  expect(parseToml(read(home, 'codex/config.toml')).sandbox_workspace_write.writable_roots).toEqual([
    home.env.MEMORYCTL_HOME,
  ]);
  delete home.env.MEMORYCTL_HOME;
  setup(home, 'codex', '--remove');
  expect(snapshot(home)).toEqual({ 'codex/config.toml': config });
});

test('a removal puts back nothing but blanks, whatever is written in the store', () => {
  const home = newHome();
  const file = home.write('claude/settings.json', '{"hooks": {}}');
  setup(home, 'claude');
  home.write('store/setup-claude.json', JSON.stringify({ [`${file}#hooks`]: '{"Stop": []}' }));
  home.write('store/hooks/log.jsonl/in the way', '');
  setup(home, 'claude', '--remove');
  expect(json(home, 'claude/settings.json')).toEqual({ hooks: {} });
});

test.each([
  ['claude', 'claude/settings.json', '{"permissions": {"allow": ["a"]}, "permissions": {}}', /"permissions" twice/],
  ['claude', 'claude/.claude.json', '{\n"a": ', /\.claude\.json does not parse: .* line 2/],
  ['claude', 'claude/settings.json', '[]', /settings\.json does not parse/],
  ['claude', 'claude/settings.json', '{"hooks": []}', /"hooks" must be an object/],
  ['claude', 'claude/skills/memoryctl/SKILL.md', 'my own', /SKILL\.md was not written by memoryctl/],
  ['codex', 'codex/config.toml', 'a = 1\nb = = 2', /config\.toml does not parse: .* line 2/],
])('%s: a bad %s is named, and no file is touched', (host, name, text, message) => {
  const home = newHome();
  home.write(name, text);
  const { status, stderr } = home.cli(['setup', host]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(snapshot(home)).toEqual({ [name]: text });
});

test.each([[['cladue']], [['codex', '--filter-output']], [['claude', '--allow-network']]])(
  'setup %s is bad usage',
  (args) => {
    expect(newHome().cli(['setup', ...args]).status).toBe(2);
  },
);

describe('the check of a setup', () => {
  test('has nothing to say of a host that was never set up', () => {
    expect(checkSetup(openContext(newHome()))).toEqual([]);
  });

  test('doctor and setup both say that Claude Code ignores settings with a comment', () => {
    const home = newHome();
    home.write('claude/settings.json', SETTINGS);
    expect(setup(home, 'claude').notes[0]).toMatch(/ignores .*settings\.json/);
    const { ok, problems } = JSON.parse(home.cli(['--json', 'doctor']).stdout);
    expect([ok, JSON.stringify(problems)]).toEqual([false, expect.stringMatching(/ignores .*settings\.json/)]);
  });

  test.each([
    ['', true],
    ['sandbox_mode = "workspace-write"', false],
    ['permissions.base.filesystem = { "STORE" = "write" }', false],
    ['permissions.base.filesystem = { "STORE" = "read", "STORE2" = "write" }', true],
    ['permissions.base.extends = "mine"', true],
  ])("tells whether a permission profile of Codex's keeps the store read-only: %s", (more, closed) => {
    const home = newHome();
    const lines = ['default_permissions = "mine"', 'permissions.mine.extends = "base"', more];
    home.write('codex/config.toml', `${lines.join('\n').replaceAll('STORE', home.env.MEMORYCTL_HOME)}\n`);
    expect(setup(home, 'codex').notes.some((note) => note.includes('[permissions.mine.filesystem]'))).toBe(closed);
  });

  test('finds untrusted hooks, a server that is off, a missing root and another store', () => {
    const home = newHome();
    setup(home, 'codex');
    expect(problemsIn(home)).toEqual([expect.stringMatching(/^hooks: .*trusted/)]);
    home.write('codex/config.toml', read(home, 'codex/config.toml').replace('command =', 'enabled = false\ncommand ='));
    home.env.MEMORYCTL_HOME += '2';
    expect(problemsIn(home).join('\n')).toMatch(
      /hooks: .*names the store[^]*mcp: .*enabled = false[^]*sandbox: .*store2/,
    );
  });
});
