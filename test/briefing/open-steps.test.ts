import { expect, test } from 'vitest';
import { newHome } from '../support/home.js';
import { newThread } from '../support/thread.js';

const pending = (step) => `1. Primary Request and Intent:\n- Refit the ferry.\n\n7. Pending Tasks:\n- ${step}`;
const LIST = { 'Sand the deck': 'completed', 'Paint the deck': 'pending' };

test.each([
  ['a list that the last turn left', (thread) => thread.todo(LIST).agent('Sanded.'), ['Paint the deck']],
  [
    'a list, while the next turn runs',
    (thread) => thread.todo(LIST).agent('Sanded.').user('Go on.'),
    ['Paint the deck'],
  ],
  ['a list that a turn went by without', (thread) => thread.todo(LIST).agent('Sanded.').user('Why?').agent('So.'), []],
  ['a list that its turn worked past', (thread) => thread.todo(LIST).edit('deck.js').agent('Painted.'), []],
  ['a list, in the middle of the work', (thread) => thread.todo(LIST).edit('deck.js'), ['Paint the deck']],
  ['a list that is done', (thread) => thread.compact(pending('Oil the winch')).todo({ Sand: 'completed' }), []],
  ['a summary with no work since', (thread) => thread.compact(pending('Oil the winch')), ['Oil the winch']],
  ['a summary that has none', (thread) => thread.compact(pending('None. All was done.')), []],
  ['a summary before an edit', (thread) => thread.compact(pending('Oil the winch')).edit('winch.js'), []],
  ['a summary before an answer', (thread) => thread.compact(pending('Oil the winch')).agent('Oiled.'), []],
  [
    'the later of two summaries',
    (thread) => thread.compact(pending('Oil it')).compact(pending('Test it')),
    ['Test it'],
  ],
])('the open steps of %s', async (_, tell, expected) => {
  const { open, brief } = await tell(newThread(newHome()).user('Refit the ferry.')).brief();
  expect(open.map(({ text }) => text)).toEqual(expected);
  expect(brief.match(/(?<=\[ \] ).*/g) ?? []).toEqual(expected);
});
