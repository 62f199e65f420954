import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openContext } from '../../src/context/context.js';
import { isOurHook, readHook } from '../../src/hosts/hook-command.js';
import { requireHost } from '../../src/hosts/index.js';
import { parseToml } from '../../src/io/edit-toml.js';
import { describeSetupFaults } from '../../src/setup/faults.js';
import { resolveInstallTarget } from '../../src/setup/install-target.js';
import { findStableNode } from '../../src/setup/node-path.js';
import { probeHook } from '../../src/setup/probe.js';
import { CLI, newHome } from '../support/home.js';

const json = (home, ...args) => JSON.parse(home.cli(['--json', ...args]).stdout);
const read = (home, name) => fs.readFileSync(path.join(home.root, name), 'utf8');
const edit = (home, name, change) => home.write(name, change(read(home, name)));

function link(home, name, target) {
  const file = path.join(home.root, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.rmSync(file, { force: true });
  fs.symlinkSync(target, file);
  return file;
}

describe('the path to Node', () => {
  test('survives an upgrade that removes the version which ran setup', () => {
    const home = newHome();
    const old = home.write('brew/Cellar/node/22.1.0/bin/node', '');
    fs.copyFileSync(process.execPath, old);
    fs.chmodSync(old, 0o755);
    const node = link(home, 'brew/bin/node', old);
    spawnSync(node, [CLI, 'setup', 'claude'], { cwd: home.cwd, env: { ...home.env, PATH: path.dirname(node) } });
    fs.rmSync(old);
    link(home, 'brew/bin/node', process.execPath);
    expect(json(home, 'doctor').problems).toEqual([]);
  });

  test("is Homebrew's own link if none is on the PATH, and never a link of one shell or to another Node", () => {
    const home = newHome();
    const real = home.write('brew/Cellar/node@22/22.1.0/bin/node', '');
    const others = [link(home, 'fnm_multishells/7_9/bin/node', real), link(home, 'bin/node', process.execPath)];
    const env = { PATH: others.map((file) => path.dirname(file)).join(path.delimiter) };
    expect(findStableNode(real, env)).toBe(real);
    const opt = link(home, 'brew/opt/node@22', path.join(real, '../..'));
    expect(findStableNode(real, env)).toBe(path.join(opt, 'bin/node'));
  });
});

describe('doctor', () => {
  test.each([
    ['echo "dyld: Library not loaded: libicu" >&2; exit 134', 'Library not loaded: libicu'],
    ['exit 0', 'it gave no answer'],
  ])('starts the configured hook and server, and quotes a Node that does `%s`', (body, cause) => {
    const home = newHome();
    home.cli(['setup', 'claude']);
    const node = home.write('bin/node', `#!/bin/sh\n${body}\n`);
    fs.chmodSync(node, 0o755);
    const { command } = JSON.parse(read(home, 'claude/.claude.json')).mcpServers.memoryctl;
    for (const name of ['settings.json', '.claude.json'])
      edit(home, `claude/${name}`, (text) => text.replaceAll(command, node));
    expect(json(home, 'doctor').problems).toEqual(
      ['hook', 'server'].map((piece) => ({
        area: 'hosts',
        problem: expect.stringMatching(`The ${piece} does not work: .*${cause}`),
        fix: 'memoryctl setup claude',
      })),
    );
  });

  test('finds the server of every host working, and imports nothing', () => {
    const home = newHome().place('claude');
    for (const host of ['claude', 'gemini', 'opencode', 'pi']) home.cli(['setup', host]);
    expect(json(home, 'doctor').problems).toEqual([]);
    expect(json(home, 'import').threads).toBeGreaterThan(0);
  });
});

test('a setup is called out of date or broken, and one in order is not mentioned', () => {
  const home = newHome();
  const faults = () => describeSetupFaults(openContext(home));
  expect(faults()).toEqual([]);
  home.cli(['setup', 'claude', '--filter-output']);
  expect(faults()).toEqual([]);
  edit(home, 'claude/settings.json', (text) => text.replace('"Stop"', '"Other"'));
  expect(faults()).toEqual([expect.stringMatching(/out of date.*memoryctl setup claude --filter-output$/)]);
  expect(home.cli(['status']).stdout).toContain(faults()[0]);
  edit(home, 'claude/settings.json', (text) => text.replaceAll(CLI, '/gone/memoryctl/cli.cjs'));
  expect(faults()).toEqual([expect.stringMatching(/Claude Code is not working.*memoryctl doctor$/)]);
});

test("Codex's timeout is longer than a batch of commands can take", () => {
  const home = newHome();
  home.cli(['setup', 'codex', '--allow-exec']);
  expect(parseToml(read(home, 'codex/config.toml')).mcp_servers.memoryctl.tool_timeout_sec).toBeGreaterThan(40 * 3600);
  edit(home, 'codex/config.toml', (text) => text.replace(/^tool_timeout_sec.*\n/m, ''));
  expect(JSON.stringify(json(home, 'doctor').problems)).toContain('has no tool_timeout_sec');
});

describe('setup with no host', () => {
  test('finds those with a program or a home, names them, and can be undone', () => {
    const home = newHome();
    home.env.PATH = path.join(home.root, 'bin');
    expect(home.cli(['setup'])).toMatchObject({ status: 1, stderr: expect.stringContaining('Found no agent') });
    fs.chmodSync(home.write('bin/codex', ''), 0o755);
    home.write('claude/settings.json', '{}');
    expect(home.cli(['setup', '--filter-output']).stdout).toMatch(/^Found Codex, Claude Code\.\n/);
    expect(
      [read(home, 'codex/hooks.json'), read(home, 'claude/settings.json')].map((text) =>
        text.includes('--filter-output'),
      ),
    ).toEqual([false, true]);
    expect(json(home, 'setup', '--remove').map(({ host }) => host)).toEqual(['codex', 'claude']);
    expect(read(home, 'claude/settings.json')).toBe('{}');
  });

  test("changes no file if one host's settings do not parse", () => {
    const home = newHome({ env: { PATH: '' } });
    home.write('codex/config.toml', '');
    home.write('claude/settings.json', '{');
    expect(home.cli(['setup']).status).toBe(1);
    expect(fs.readdirSync(home.env.CODEX_HOME)).toEqual(['config.toml']);
  });
});

describe('on Windows', () => {
  const NODE = 'C:\\Program Files\\nodejs\\node.exe';

  function handlerOf(home, name, change = (site) => site) {
    const host = requireHost(name);
    const site = change({ ...resolveInstallTarget(openContext(home), host, {}), platform: 'win32' });
    return host.setup.settings(site)[0].value.hooks[0];
  }

  test("Claude Code's hook starts with no shell", () => {
    const home = newHome();
    const handler = handlerOf(home, 'claude');
    expect(handler.args).toContain(`--env=MEMORYCTL_HOME=${home.env.MEMORYCTL_HOME}`);
    expect([isOurHook(handler), probeHook(openContext(home), handler)]).toEqual([true, undefined]);
  });

  test.each([
    [
      'C:\\Users\\Ann Lee\\store',
      `cmd /d /c call "${NODE}" "C:\\m\\cli.cjs" hook codex "--env=MEMORYCTL_HOME=C:\\Users\\Ann Lee\\store"`,
    ],
    ["C:\\R&D's\\$store", `& '${NODE}' 'C:\\m\\cli.cjs' 'hook' 'codex' '--env=MEMORYCTL_HOME=C:\\R&D''s\\$store'`],
  ])("Codex's hook for the store %s is quoted for its shell, and reads back", (store, line) => {
    const hook = { command: NODE, args: ['C:\\m\\cli.cjs', 'hook', 'codex'], env: {} };
    const handler = handlerOf(newHome(), 'codex', (site) => ({ ...site, store, hook }));
    expect(handler.commandWindows).toBe(line);
    expect([isOurHook(handler), readHook(handler)]).toEqual([true, { words: [NODE, ...hook.args], store }]);
    expect(isOurHook({ command: `${line} && mine` })).toBe(false);
  });
});
