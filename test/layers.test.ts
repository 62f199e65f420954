import { ESLint } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { ROOT } from './support/home.js';

const eslint = new ESLint({ cwd: ROOT, overrideConfig: ts.configs.disableTypeChecked });

test.each([
  ['merge/x.ts', '../states/summary.js', []],
  ['merge/x.ts', '../store/store.js', ['layers/downward']],
  ['merge/x.ts', 'node:fs', ['no-restricted-imports']],
  ['hosts/codex/x.ts', '../../store/store.js', ['layers/downward']],
  ['app/x.ts', '../cli/terminal.js', ['layers/downward']],
  ['app/x.ts', './merge.js', ['layers/downward']],
  ['app/x.ts', 'better-sqlite3', ['no-restricted-imports']],
  ['core/tokens.ts', './state.js', ['layers/no-circle']],
])('src/%s importing %s breaks the rules %j', async (file, target, rules) => {
  const [{ messages }] = await eslint.lintText(`import '${target}';\n`, { filePath: `${ROOT}/src/${file}` });
  expect(messages.map((each) => each.ruleId)).toEqual(rules);
});
