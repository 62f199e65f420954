import { expect, it } from 'vitest';
import { stateRef } from '../../src/core/ids.js';
import { orderStates } from '../../src/merge/order.js';
import { text, thread } from './build.js';

it('orders a thread by position, even undated', () => {
  const [a, b, c] = [text('a'), text('b'), text('c')];
  expect(orderStates([c, a, b, a], [thread('t', a, b, c)])).toEqual([a, b, c]);
});

it('orders unrelated states by the running maximum of time', () => {
  const [a, steppedBack, other] = [text('a', { at: 50 }), text('b', { at: 10 }), text('x', { at: 30 })];
  expect(orderStates([steppedBack, other], [thread('t', a, steppedBack), thread('u', other)])).toEqual([
    other,
    steppedBack,
  ]);
});

it('breaks a tie by ref, but never against ancestry', () => {
  const [low, middle, high] = ['1', '2', '3'].map((id) => text(id, { id, at: 5 }));
  expect(orderStates([high!, low!], [])).toEqual([low, high]);
  expect(orderStates([low!, middle!, high!], [thread('t', high!, low!)])).toEqual([high, low, middle]);
});

it('refuses an undated state that is unrelated to another', () => {
  const undated = text('a');
  expect(() => orderStates([undated, text('b', { at: 1 })], [])).toThrow(
    new RegExp(`${stateRef(undated.id)}.*memoryctl import <file> --at TIME`),
  );
});
