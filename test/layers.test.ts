import { ESLint } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { ROOT } from './support/home.js';

const eslint = new ESLint({ cwd: ROOT, overrideConfig: ts.configs.disableTypeChecked });

test.each([
  ['merge/x.ts', '../states/summary.js', false],
  ['merge/x.ts', '../store/store.js', true],
  ['merge/x.ts', 'node:fs', true],
  ['hosts/codex/x.ts', '../../store/store.js', true],
  ['app/x.ts', '../cli/terminal.js', true],
  ['app/x.ts', 'better-sqlite3', true],
])('src/%s importing %s is refused: %s', async (file, target, refused) => {
  const [{ messages }] = await eslint.lintText(`import '${target}';\n`, { filePath: `${ROOT}/src/${file}` });
  expect(messages.map((each) => each.ruleId)).toEqual(refused ? ['no-restricted-imports'] : []);
});
