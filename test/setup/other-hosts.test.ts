import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openContext } from '../../src/context/context.js';
import { describeSetupFaults } from '../../src/setup/faults.js';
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
