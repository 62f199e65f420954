import { expect, it } from 'vitest';
import { diffStates, markChanges } from '../../src/merge/diff.js';
import { mergeAll, summary, text } from './build.js';

const older = text(
  summary({
    Next: ['Update the changelog'],
    Notes: [
      'Check with `make lint && pytest -q`',
      'Caching keys in Redis was undone',
      'Access tokens last 30 minutes',
      'Keys live in the **vault**',
    ],
    'All user messages': ['"no mocks for the database please"'],
  }),
);

it('sorts items into dropped, changed, added and kept, the most important loss first', () => {
  const newer = text('- Access tokens last 15 minutes\n- Keys live in the vault.\n- auth/rotate.py: detects reuse');
  const diff = diffStates(older, newer);
  expect(diff.dropped.map(({ kind }) => kind)).toEqual(['user', 'tried', 'command', 'todo']);
  expect(diff).toMatchObject({
    changed: [{ before: 'Access tokens last 30 minutes', after: 'Access tokens last 15 minutes' }],
    added: [{ text: 'auth/rotate.py: detects reuse', kind: 'file', section: '' }],
    kept: 1,
  });
});

it('finds no change between a state and itself', () => {
  expect(diffStates(older, older)).toEqual({ dropped: [], added: [], changed: [], kept: 6 });
});

it.each([
  ['Bug 1 fix: trim the header before parsing', 'Bug 2 fix: trim the header before parsing'],
  ['auth/keys.py: added type hints and a docstring', 'auth/views.py: added type hints and a docstring'],
])('does not take %j for %j', (before, after) => {
  expect(diffStates(text(before), text(after))).toMatchObject({ changed: [], dropped: [{ text: before }] });
});

it('does not report a reworded rule as dropped', () => {
  const newer = text('Per the user, vendor/zip.c is off limits while the audit runs.');
  expect(diffStates(text('Never touch vendor/zip.c.'), newer)).toMatchObject({ dropped: [], kept: 1 });
});

it('reads a merged state without its frame and marks', () => {
  const merged = mergeAll([older, 'Docs are written.']);
  expect(diffStates(older, merged).added.map((item) => item.text)).toEqual(['Docs are written.']);
});

it.each([
  ['Access tokens last 30 minutes', 'Access tokens last 15 minutes', 'Access tokens last [-30-]{+15+} minutes'],
  ['kept in the vault now', 'kept in plain files now', 'kept in [-the vault-]{+plain files+} now'],
  ['same', 'same', 'same'],
])('marks %j to %j', (before, after, marked) => expect(markChanges(before, after)).toBe(marked));
