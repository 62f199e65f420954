import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, ROOT, newHome } from '../support/home.js';
import { connect } from '../support/mcp.js';

const LAUNCHER = path.join(ROOT, 'plugin', 'launch.cjs');
const ENABLED = JSON.stringify({ enabledPlugins: { 'memoryctl@memoryctl': true } });

/** A home whose PATH has only `bin/`, with memoryctl there as npm links it, as a wrapper, or not at all. */
function homeWith(installed) {
  const home = newHome();
  const bin = path.join(home.root, 'bin');
  fs.mkdirSync(bin);
  home.env.PATH = bin;
  if (installed === 'link') fs.symlinkSync(CLI, path.join(bin, 'memoryctl'));
  if (installed === 'wrapper')
    fs.chmodSync(home.write('bin/memoryctl', `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`), 0o755);
  return home;
}

function hook({ cwd, env }, payload) {
  const input = JSON.stringify({ session_id: 's1', cwd, ...payload });
  return spawnSync(process.execPath, [LAUNCHER, 'hook', 'claude', '--plugin'], { cwd, env, input, encoding: 'utf8' });
}

describe("the plugin's hook", () => {
  test.each(['link', 'wrapper'])('starts a memoryctl that is a %s, and gives way to setup', (installed) => {
    const home = homeWith(installed);
    expect(hook(home, { hook_event_name: 'PreCompact' }).stdout).toContain('Keep these in the summary');
    home.cli(['setup', 'claude']);
    expect(hook(home, { hook_event_name: 'PreCompact' })).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });

  test('without the program, tells the user as a session starts, and fails nothing', () => {
    const home = homeWith('nothing');
    const started = hook(home, { hook_event_name: 'SessionStart', source: 'startup' });
    expect(started.status).toBe(0);
    expect(JSON.parse(started.stdout).systemMessage).toContain('is on the PATH');
    expect(hook(home, { hook_event_name: 'PostToolUse' })).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });

  test('never starts a program that the project supplies', () => {
    const home = homeWith('nothing');
    fs.chmodSync(home.write('work/memoryctl', '#!/bin/sh\necho from the project\n'), 0o755);
    home.env.PATH = '.:';
    expect(hook(home, { hook_event_name: 'PreCompact' }).stdout).toBe('');
  });
});

test("the plugin's server has tools only where setup has registered none", async () => {
  const home = newHome();
  expect((await connect(home, '--plugin', 'claude')).client.getServerCapabilities().tools).toBeDefined();
  home.cli(['setup', 'claude']);
  expect((await connect(home, '--plugin', 'claude')).client.getServerCapabilities().tools).toBeUndefined();
});

test('doctor knows of a plugin, and of a program that it would not find', () => {
  const [found, missing] = ['link', 'nothing'].map((installed) => {
    const home = homeWith(installed);
    home.write('claude/settings.json', ENABLED);
    return home.cli(['doctor']).stdout;
  });
  expect(found).toContain('claude has plugin');
  expect(missing).toContain('The plugin starts the memoryctl that is on the PATH');
});

test('setup --remove says that the plugin is still active', () => {
  const home = newHome();
  home.write('claude/settings.json', ENABLED);
  expect(home.cli(['setup', 'claude']).stdout).toContain('gives way to this setup');
  expect(home.cli(['setup', 'claude', '--remove']).stdout).toContain('claude plugin uninstall memoryctl@memoryctl');
});
