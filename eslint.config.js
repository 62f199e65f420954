import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Folders of src/, lowest first. A folder may import only from earlier rows (see docs/architecture.md). */
const LAYERS = [
  ['core'],
  ['states', 'filters'],
  ['merge'],
  ['io'],
  ['hosts', 'formats', 'store', 'workspace'],
  ['evidence'],
  ['recall', 'handoff', 'briefing'],
  ['app'],
  ['http', 'mcp', 'hooks', 'tui'],
  ['cli'],
];
const PURE = new Set(['core', 'states', 'filters', 'merge']);

function layerRules(folder, level) {
  const forbidden = LAYERS.slice(level)
    .flat()
    .filter((other) => other !== folder);
  const patterns = [
    { regex: `^(\\.\\./)+(${[...forbidden, 'index'].join('|')})[/.]`, message: 'Imports point down only.' },
  ];
  if (!['store', 'io', 'hosts'].includes(folder))
    patterns.push({
      regex: '^better-sqlite3|/io/sqlite',
      message: "SQL belongs in store/, a host's own database aside.",
    });
  if (PURE.has(folder)) patterns.push({ regex: '^node:(?!crypto$|util$)', message: 'This layer does no I/O.' });
  return {
    files: [`src/${folder}/**/*.{ts,tsx}`],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      ...(PURE.has(folder) && { 'no-restricted-globals': ['error', 'process', 'fetch', 'console'] }),
    },
  };
}

export default ts.config(
  { ignores: ['dist', '.cache', 'fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  {
    files: ['test/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['skip', 'skipIf', 'runIf', 'todo', 'only'].flatMap((property) =>
          ['test', 'describe'].map((object) => ({
            object,
            property,
            message: 'Put the test in the tier that can run it.',
          })),
        ),
      ],
    },
  },
  LAYERS.flatMap((folders, level) => folders.map((folder) => layerRules(folder, level))),
);
