import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openContext } from '../../src/context/context.js';
import { describeSetupFaults } from '../../src/setup/faults.js';
import { hasOwnPiece } from '../../src/setup/installed.js';
import { CLI, newHome } from '../support/home.js';

const json = (home, ...args) => JSON.parse(home.cli(['--json', ...args]).stdout);
const edit = (file, change) => fs.writeFileSync(file, change(fs.readFileSync(file, 'utf8')));
const hooksFileOf = ({ changes }) => changes.find(({ pieces }) => pieces.includes('hooks')).file;

describe.each(['pi', 'opencode', 'gemini', 'copilot'])('%s', (host) => {
  test('a second setup changes nothing, doctor sees a hook that is gone, and --remove leaves no file', () => {
    const home = newHome();
    home.env.MEMORYCTL_HOME = path.join(home.root, `it's "my" store`);
    const setup = json(home, 'setup', host);
    expect(json(home, 'setup', host).changes).toEqual([]);
    expect(describeSetupFaults(openContext(home))).toEqual([]);
    edit(hooksFileOf(setup), (text) => text.replaceAll(CLI, '/gone/memoryctl/cli.cjs'));
    expect(json(home, 'doctor').problems).toContainEqual({
      area: 'hosts',
      problem: expect.stringMatching(/hooks.*\/gone\/memoryctl\/cli\.cjs, which is gone/),
      fix: `memoryctl setup ${host}`,
    });
    json(home, 'setup', host, '--remove');
    expect(setup.changes.filter(({ file }) => fs.existsSync(file))).toEqual([]);
  });
});

describe.each(['pi', 'opencode', 'gemini'])('%s', (host) => {
  test('a setup that has only the MCP server is out of date, not broken', () => {
    const home = newHome();
    const file = hooksFileOf(json(home, 'setup', host));
    if (host === 'gemini') edit(file, (text) => JSON.stringify({ ...JSON.parse(text), hooks: undefined }));
    else fs.rmSync(file);
    expect(describeSetupFaults(openContext(home))).toEqual([expect.stringContaining('out of date')]);
  });
});

test("a plugin of the user's with our name is neither replaced nor removed", () => {
  const home = newHome();
  const file = hooksFileOf(json(home, 'setup', 'pi'));
  fs.writeFileSync(file, '// mine\n');
  expect(home.cli(['setup', 'pi'])).toMatchObject({ status: 1, stderr: expect.stringContaining('is in the way') });
  home.cli(['setup', 'pi', '--remove']);
  expect(fs.readFileSync(file, 'utf8')).toBe('// mine\n');
});

test.each([{ enabled: false }, { disabled: ['memoryctl'] }])(
  'Gemini CLI with hooksConfig %j is told',
  (hooksConfig) => {
    const home = newHome();
    home.write('.gemini/settings.json', JSON.stringify({ hooksConfig }));
    expect(json(home, 'setup', 'gemini').notes.join()).toContain('turns them off');
  },
);

test("a question about one host's setup reads no other host's settings", () => {
  const home = newHome();
  const [own, others] = ['pi', 'gemini'].map((host) => hooksFileOf(json(home, 'setup', host)));
  const reading = vi.spyOn(fs, 'readFileSync');
  onTestFinished(() => reading.mockRestore());
  expect(hasOwnPiece(openContext(home), 'pi', 'hooks')).toBe(true);
  expect(reading.mock.calls.map(([file]) => file).filter((file) => [own, others].includes(file))).toEqual([own]);
});

describe('--remove', () => {
  const listAll = ({ root }) => fs.readdirSync(root, { recursive: true }).filter((name) => !name.startsWith('store'));

  test.for(['claude', 'codex', 'pi', 'opencode', 'gemini', 'copilot'])(
    'leaves no folder that setup %s made',
    (host) => {
      const home = newHome();
      const before = listAll(home);
      for (const args of [[], ['--allow-exec'], ['--remove']]) json(home, 'setup', host, ...args);
      expect(listAll(home)).toEqual(before);
    },
  );

  test("keeps the user's empty folders and those now in use, whatever the store lists", () => {
    const home = newHome();
    for (const name of ['claude/skills', '.pi/agent/extensions', 'mine'])
      fs.mkdirSync(path.join(home.root, name), { recursive: true });
    const before = listAll(home);
    for (const host of ['claude', 'pi', 'gemini']) json(home, 'setup', host);
    home.write('.gemini/GEMINI.md', 'Mine.');
    home.write('store/setup-pi.json', JSON.stringify({ folders: [path.join(home.root, 'mine')] }));
    for (const host of ['claude', 'pi', 'gemini']) json(home, 'setup', host, '--remove');
    expect(listAll(home).sort()).toEqual([...before, '.gemini', '.gemini/GEMINI.md'].sort());
  });

  test('takes a folder that two hosts share with the last of them', () => {
    const home = newHome();
    for (const name of ['CODEX_HOME', 'CLAUDE_CONFIG_DIR']) home.env[name] = path.join(home.root, 'agents', name);
    for (const args of [[], ['--remove']]) for (const host of ['codex', 'claude']) json(home, 'setup', host, ...args);
    expect(fs.existsSync(path.join(home.root, 'agents'))).toBe(false);
  });
});

describe("npm's pauses in OpenCode", () => {
  test.for(['', 'fetch-retry-mintimeout=5000\r\n_authToken=hunter2'])('keep an .npmrc with %j, which wins', (text) => {
    const home = newHome();
    const [npmrc, manifest] = [home.write('.opencode/.npmrc', text), home.write('.opencode/package.json', '{ mine')];
    expect(JSON.stringify(json(home, 'setup', 'opencode'))).not.toContain('hunter2');
    expect(fs.readFileSync(npmrc, 'utf8').split(/^fetch-retry-mintimeout=20 .*\n/)).toEqual(['', text]);
    json(home, 'setup', 'opencode', '--remove');
    expect([npmrc, manifest].map((file) => fs.readFileSync(file, 'utf8'))).toEqual([text, '{ mine']);
  });

  test('are left alone where the package is installed, and a new folder without it makes the setup out of date', () => {
    const home = newHome();
    home.write('.config/opencode/node_modules/@opencode-ai/plugin/package.json', '{}');
    expect(json(home, 'setup', 'opencode').changes.flatMap(({ pieces }) => pieces)).toEqual(['hooks', 'mcp']);
    fs.mkdirSync(path.join(home.root, '.opencode'));
    expect(describeSetupFaults(openContext(home))).toEqual([expect.stringContaining('out of date')]);
  });
});
