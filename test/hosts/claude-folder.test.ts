import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { projectFolder } from '../../src/hosts/claude/files.js';
import { newHome } from '../support/home.js';
import { pretendPlatform } from '../support/platform.js';

test.each([
  ['darwin', '-dev-caf-'],
  ['linux', '-dev-cafe-'],
])('on %s, a decomposed letter names the project folder %s', (platform, name) => {
  pretendPlatform(platform);
  expect(projectFolder('/dev/cafe\u0301', {})).toBe(name);
});

test.each(['a b', '../up', 'NUL', 'x'.repeat(65), ''])('CLAUDE_CODE_PROJECT_DIR_NAME=%j is passed over', (name) => {
  expect(projectFolder('/dev', { CLAUDE_CONFIG_DIR: '/c', CLAUDE_CODE_PROJECT_DIR_NAME: name })).toBe('-dev');
});

test('CLAUDE_CODE_PROJECT_DIR_NAME names the folder of a clone, but only beside CLAUDE_CONFIG_DIR', async () => {
  const home = newHome({ env: { CLAUDE_CODE_PROJECT_DIR_NAME: 'ferry' } }).place('demo');
  const { id } = await home.memory.clone('latest', { to: 'claude' });
  expect(fs.readdirSync(path.join(home.env.CLAUDE_CONFIG_DIR, 'projects', 'ferry'))).toEqual([`${id}.jsonl`]);
  expect(projectFolder('/dev', { CLAUDE_CODE_PROJECT_DIR_NAME: 'ferry' })).toBe('-dev');
});
