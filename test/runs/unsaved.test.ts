import { expect, test } from 'vitest';
import { newHome } from '../support/home.js';
import { json, sh } from './support.js';

test('with a damaged store nothing is cut, and secrets are masked wherever they stand', () => {
  const home = newHome();
  home.write('store/memory.db', 'garbage'.repeat(999));
  home.write('work/token', `released with ghp_${'aB3d'.repeat(9)}\n`);
  const command = ['run', ...sh('cat token; seq 200000; cat token')];
  const numbers = Array.from({ length: 200_000 }, (_, index) => `${index + 1}\n`).join('');
  const masked = `released with [secret]\n${numbers}released with [secret]\n`;
  expect(home.cli(command).stdout === masked).toBe(true);
  expect(json(home, command).text === masked).toBe(true);
});
