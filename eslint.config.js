import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';
import { layers } from './scripts/lint-imports.mjs';

/** Folders of src/, lowest first. A folder may import only from earlier rows (see docs/architecture.md). */
const LAYERS = [
  ['core'],
  ['states', 'filters'],
  ['merge'],
  ['io'],
  ['hosts', 'formats', 'store', 'workspace'],
  ['context'],
  ['projects'],
  ['evidence'],
  ['briefing'],
  ['threads'],
  ['search'],
  ['runs'],
  ['setup'],
  ['import'],
  ['handoff', 'maintenance'],
  ['app'],
  ['http', 'mcp', 'hooks', 'tui'],
  ['cli'],
];
const PURE = 'src/{core,states,filters,merge}/**';

const SQL = { regex: '^better-sqlite3|/io/sqlite', message: "SQL belongs in store/, a host's own database aside." };
const IO = { regex: '^node:(?!crypto$|util$)', message: 'This layer does no I/O.' };

export default ts.config(
  { ignores: ['dist', '.cache', 'fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      'no-sequences': ['error', { allowInParentheses: false }],
      'no-restricted-syntax': [
        'error',
        {
          selector: ':not(ExpressionStatement, ForStatement) > AssignmentExpression',
          message: 'Make the assignment a statement of its own.',
        },
      ],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  { files: ['plugin/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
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
  {
    files: ['src/**'],
    plugins: { layers },
    rules: { 'layers/downward': ['error', LAYERS], 'layers/no-circle': 'error' },
  },
  {
    files: ['src/**'],
    ignores: ['src/{store,io,hosts}/**'],
    rules: { 'no-restricted-imports': ['error', { patterns: [SQL] }] },
  },
  {
    files: [PURE],
    rules: {
      'no-restricted-imports': ['error', { patterns: [SQL, IO] }],
      'no-restricted-globals': ['error', 'process', 'fetch', 'console'],
    },
  },
);
