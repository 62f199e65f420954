import { expect, test } from 'vitest';
import { readUserText } from '../../src/hosts/user-text.js';

const IDENTITY = { id: 'a'.repeat(32), at: 1 };
const split = (text) => readUserText(IDENTITY, text).map(({ record }) => [record.role ?? record.kind, record.text]);
const REMINDER = '<system-reminder>\nStay on this branch.\n</system-reminder>';
const DETAILS = '\n\nIf you need specific details from before exiting plan mode, read the full transcript at: a.jsonl';

test.each([
  '  keep my spaces\n',
  '<task>\nMoor the ferry.\n</task>',
  '<error_log>\nboom\n</error_log>\nwhy?',
  '<fare-table rows="3"></fare-table> does not render',
  'what does <system-reminder>x</system-reminder>',
  `why this?\n\`\`\`\n${REMINDER}\n\`\`\``,
  '<system_instruction> is never closed here',
  'Implement the following plan:\n\n1. Moor.',
  'Some background.\n\n## My request:\nmoor it',
  '# Diff comments:\nRename this.\n\n## My request for Codex:\nsee above',
])("all of %j is the user's", (text) => {
  expect(split(text)).toEqual([['user', text]]);
});

test.each([
  [
    `${REMINDER}\n\nmoor it`,
    [
      ['user', 'moor it'],
      ['notice', REMINDER],
    ],
  ],
  [
    `moor it\n${REMINDER}\n`,
    [
      ['user', 'moor it'],
      ['notice', REMINDER],
    ],
  ],
  ['<ide_selection>a</ide_selection>\n<ide_opened_file>b</ide_opened_file>moor it', [['user', 'moor it']]],
  ['# In app browser:\n- URL: /\n\n## My request for Codex:\nmoor it\n', [['user', 'moor it']]],
  [
    '# Review findings:\nA leak.\n\n## My request:\nmend it',
    [
      ['user', 'mend it'],
      ['notice', '# Review findings:\nA leak.'],
    ],
  ],
  ['PLEASE IMPLEMENT THIS PLAN:\n# Pier', [['plan', '# Pier']]],
  [
    `Implement the following plan:\n\n# Pier${DETAILS}\n\nUser feedback on this plan: use oak`,
    [
      ['user', 'use oak'],
      ['plan', '# Pier'],
    ],
  ],
  [
    'The user wants to clarify these questions.\n- "Oak?"\n  Answer: Yes\n- "Tar?"\n  (No answer provided)',
    [['user', 'Yes']],
  ],
])('%j is taken apart', (text, parts) => {
  expect(split(text)).toEqual(parts);
  const ids = readUserText(IDENTITY, text).map(({ record }) => record.id);
  expect([ids[0], new Set(ids).size]).toEqual([IDENTITY.id, parts.length]);
});

test.each([
  '<command-name>/clear</command-name>\n<command-args></command-args>',
  '<channel source="pager">The disk is full.</channel>',
  'Two jobs have ended.\n<!-- OMO_INTERNAL_INITIATOR -->',
  'Operation stopped by hook: no.',
])('%j is only a notice', (text) => {
  expect(split(text).map(([kind]) => kind)).toEqual(['notice']);
});
