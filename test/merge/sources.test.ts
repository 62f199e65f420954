import { describe, expect, it } from 'vitest';
import type { StateRecord } from '../../src/core/records.js';
import { mergeStates } from '../../src/merge/merge.js';
import { merge, opaque, text, thread, unreadable } from './build.js';

const OPTIONS = { budget: 8000, only: false };
const ids = (...states: StateRecord[]): string[] => states.map(({ id }) => id);
const shape = (state: StateRecord): string[] => state.merge!.parts.map(({ kind, label }) => `${kind} ${label}`);

const [o1, o2, o5, o6, o7] = [opaque('1'), opaque('2'), opaque('5'), opaque('6'), opaque('7')];
const [t3, t4] = [text('Keys live in the vault.'), text('Tokens rotate on reuse.')];
const source = thread('ferry', o1, o2, t3, t4, o5, o6);

describe('the path', () => {
  it('adds text, and opaque states that no opaque one follows', () => {
    const merged = merge([o6, o1], [source]);
    expect(shape(merged)).toEqual(['opaque n1', 'opaque n2', 'text n3..n4', 'opaque n6']);
    expect(merged.merge!.leaves).toEqual(ids(o1, o6));
    expect(merged.text).toMatch(/^<memory from="codex ferry n3..n4">\n[^]*## From n3\n[^]*## From n4\n/);
  });

  it('gives the same state when a state on it is named too', () => {
    expect(merge([o2, t3, o6], [source])).toEqual(merge([o2, o6], [source]));
  });

  it('is left out with only', () => {
    const { state } = mergeStates([o2, t3, o6], [source], { ...OPTIONS, only: true });
    expect(state.merge).toMatchObject({ sources: ids(o2, t3, o6), leaves: ids(o2, t3, o6) });
  });

  it('runs through the last common state of two forks', () => {
    const [left, right] = [text('Left uses Redis.', { at: 2 }), text('Right uses Postgres.', { at: 1 })];
    const merged = merge([left, right], [thread('a', t3, t4, left), thread('b', t3, t4, right)]);
    expect(merged.merge!.sources).toEqual(ids(t4, right, left));
    expect(merged.text.match(/from=".*"/g)).toEqual(['from="codex a n2"', 'from="codex b n3"', 'from="codex a n3"']);
    expect(merged.at).toBe(2);
  });
});

describe('a repaired clone', () => {
  const repair = merge([o2, o6], [source]);
  const before = [o1, o2, t3, t4, o5, o6, repair];

  it('keeps what it was given when a later merge crosses the repair', () => {
    const later = text('Docs are written.');
    expect(merge([o6, later], [source, thread('clone', ...before, later)]).merge!.sources).toEqual(
      ids(o2, t3, t4, o6, later),
    );
  });

  it('needs nothing more when an opaque state took the repair in', () => {
    expect(merge([o5, o7], [source, thread('clone', ...before, o7)]).merge!.sources).toEqual(ids(o5, o7));
  });

  it('stands in with its own text when its source is not there', () => {
    const later = text('Docs are written.');
    const { state, warnings } = mergeStates([repair, later], [thread('clone', repair, later)], OPTIONS);
    expect(state.merge!.sources).toEqual(ids(repair, later));
    expect(state.text).toContain('- Keys live in the vault.');
    expect(state.text.match(/Notes on earlier work|memory from/g)).toHaveLength(2);
    expect(warnings).toEqual([expect.stringContaining('without the encrypted n2, n6')]);
  });
});

describe('a clone without its source thread', () => {
  const repair = merge([o2, o6], [source]);
  const later = text('Docs are written.');
  const clone = thread('clone', o2, o6, repair, later);
  const kinds = (state: StateRecord): string[] => state.merge!.parts.map(({ kind }) => kind);

  it.each([
    ['merged again', [repair], ['opaque', 'text', 'opaque']],
    ['named by its leaves', [o2, o6], ['opaque', 'text', 'opaque']],
    ['the start of a repair', [repair, later], ['opaque', 'text', 'opaque', 'text']],
    ['on the path', [o2, later], ['opaque', 'text', 'opaque', 'text']],
  ])('keeps its text between the opaque parts when its merge is %s', (_, named, expected) => {
    const { state, warnings } = mergeStates(named, [clone], OPTIONS);
    expect(kinds(state)).toEqual(expected);
    expect(state.merge!.parts[1]).toMatchObject({ label: 'n3..n4', text: expect.stringMatching(/vault[^]*rotate/) });
    expect(warnings).toEqual([expect.stringContaining('Its own text stands in.')]);
    expect(merge([state], [clone])).toEqual(state);
  });

  it('keeps text that came last after the opaque part, and live', () => {
    const short = merge([o2, t4], [source]);
    const again = merge([short], [thread('clone', o2, short)]);
    expect(kinds(again)).toEqual(['opaque', 'text']);
    expect(again.text).toMatch(/Only its open work is live[^]*vault[^]*rotate/);
  });
});

describe('unreadable states', () => {
  const gap = unreadable('gap');

  it('do not count as an opaque successor', () => {
    const { state, warnings } = mergeStates([o1, o5], [thread('t', o1, o2, gap, o5)], OPTIONS);
    expect(shape(state)).toEqual(['opaque n1', 'opaque n2', 'opaque n4']);
    expect([state.text, warnings]).toEqual(['', []]);
  });

  it('are warned of when named, and leave no older work live', () => {
    const { state, warnings } = mergeStates([t3, gap], [thread('t', t3, gap)], OPTIONS);
    expect(warnings).toEqual([expect.stringContaining('n2 of codex t')]);
    expect(state.text).toContain('its open work may be done');
  });

  it('cannot be merged alone', () => {
    expect(() => merge([gap], [thread('t', gap)])).toThrow(/Nothing to merge.*n1/);
  });
});

it('warns of mixed providers and comp_hash values', () => {
  const a = opaque('a', { provider: 'openai', compHash: '2911' });
  const b = opaque('b', { provider: 'azure', compHash: '3000' });
  expect(mergeStates([a, b], [thread('t', a, b)], OPTIONS).warnings).toEqual([
    expect.stringContaining('openai, azure'),
    expect.stringContaining('2911, 3000'),
  ]);
});
