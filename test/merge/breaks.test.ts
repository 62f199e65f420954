import { describe, expect, it } from 'vitest';
import { formatStateLabel } from '../../src/core/state.js';
import { findBreaks } from '../../src/merge/breaks.js';
import { findLostItems } from '../../src/merge/lost.js';
import { mergeAll, opaque, placed, summary, unreadable } from './build.js';

const RULE = 'The user said never to touch vendor/zip.c.';
const FAILING = '`test_refresh` is still failing.';
const OTHER = 'Docs are written.';

const breaks = (...steps: Parameters<typeof placed>): string[] =>
  findBreaks(placed(...steps)).map(
    ({ kind, from, lastGood, firstBad }) =>
      `${kind} ${[from, lastGood, firstBad].map((each) => (each ? formatStateLabel(each) : '-')).join(' ')}`,
  );
const lost = (...steps: Parameters<typeof placed>): string[] =>
  findLostItems(placed(...steps)).map(({ from, item }) => `${formatStateLabel(from)} ${item.text}`);

describe('a dropped opaque state', () => {
  it('is found where text follows it, even across an unreadable state', () => {
    expect(breaks(opaque('1'), opaque('2'), OTHER, opaque('4'), unreadable('5'), OTHER)).toEqual([
      'opaque-dropped n2 n2 n3',
      'opaque-dropped n4 n4 n6',
    ]);
  });

  it('can be part of a merge, but there is no break into a merge', () => {
    const repair = mergeAll([opaque('1'), OTHER]);
    expect(breaks(opaque('1'), repair, opaque('2'))).toEqual([]);
    expect(breaks(repair, OTHER)).toEqual([expect.stringMatching(/^opaque-dropped s_\w+ s_\w+ n1$/)]);
  });
});

describe('a compaction that kept nothing', () => {
  const emptied = { ...unreadable('e'), emptied: true };

  it('is a break, even as the first', () => expect(breaks(emptied)).toEqual(['emptied - - n1']));

  it('is the one break between an opaque state and a summary', () => {
    expect(breaks(opaque('1'), emptied, OTHER)).toEqual(['emptied n1 n1 n2']);
  });
});

describe('a rule that the user took back', () => {
  const FROZEN = 'The user said never touch the `ledger/` module.';
  const rules = (...bullets: string[]): string => summary({ Constraints: bullets });

  it.each([
    [FROZEN, 'The user now allows edits to `ledger/`.'],
    [FROZEN, 'The ban on `ledger/` was lifted.'],
    [FROZEN, rules('`ledger/` is no longer off-limits')],
    [FROZEN, `${FROZEN} Later the user gave permission to edit \`ledger/\`.`],
    ['The user said always use `yarn`.', 'The user now wants `pnpm` instead of `yarn`.'],
  ])('is not lost, and is marked in a merge: %s %s', (rule, lifting) => {
    expect(lost(rule, lifting, OTHER).filter((line) => line.endsWith(rule))).toEqual([]);
    expect(mergeAll([rule, lifting, OTHER]).text).not.toContain(`- ${rule}`);
  });

  it.each([
    [FROZEN, 'The user now allows edits to `ledgers_old/`.'],
    [FROZEN, 'The user has not lifted the ban on `ledger/`.'],
    ['The user said never log card numbers in `ledger/`.', 'The user now allows edits to `ledger/`.'],
    ['The user said never use `yarn`.', 'The user now wants `pnpm` instead of `yarn`.'],
  ])('is not one that still holds: %s %s', (rule, later) => {
    expect(mergeAll([rule, later, OTHER]).text).toContain(`- ${rule}`);
  });

  it('holds again once it is given again', () => {
    expect(lost(FROZEN, 'The user now allows edits to `ledger/`.', FROZEN, OTHER)).toEqual([`n3 ${FROZEN}`]);
  });
});

describe('findLostItems', () => {
  const first = summary({
    Errors: ['`E_KEY` at start\n  - Fixed by unsealing the vault'],
    Notes: ['Caching in Redis was undone', RULE, 'Keys are hex', FAILING],
    Next: ['Update the changelog'],
  });

  it('gives rules, dead ends and fixed errors, in that order and once each', () => {
    expect(lost(first, RULE, OTHER)).toEqual([
      `n2 ${RULE}`,
      'n1 Caching in Redis was undone',
      'n1 `E_KEY` at start\n  - Fixed by unsealing the vault',
    ]);
  });

  it('leaves out what the newest summary has, or passed on to an opaque state', () => {
    expect(lost(RULE, OTHER, RULE)).toEqual([]);
    expect(lost(RULE, opaque('2'))).toEqual([]);
    expect(lost(RULE, OTHER, opaque('3'))).toEqual([`n1 ${RULE}`]);
  });

  it('leaves out an item that another holds whole', () => {
    const rule = 'Never deploy. The release team deploys; the agent only tags.';
    expect(lost(summary({ Constraints: [rule] }), OTHER)).toEqual([`n1 ${rule}`]);
  });

  it('says what a refusal refused', () => {
    const messages = summary({ 'All user messages': ['"maybe show the row id?"', '"no, drop that again"'] });
    expect(lost(messages, OTHER)).toEqual(['n1 "no, drop that again" (after "maybe show the row id?")']);
  });

  it('does not offer a fix that was taken out', () => {
    const old = summary({
      Files: ['`skipWarmRows()` ignores rows the importer has locked'],
      Errors: ['Rows counted twice\n  - Fixed by leaving out rows the importer has locked'],
    });
    expect(lost(old, OTHER)).toHaveLength(1);
    expect(lost(old, 'Removed `skipWarmRows`.', OTHER)).toEqual([]);
  });

  it('leaves out a replaced value and a lifted rule', () => {
    expect(lost('The user said tokens must last 30 minutes.', 'Tokens must last 15 minutes.')).toEqual([]);
    expect(lost(RULE, 'The user now allows edits to vendor/zip.c.', OTHER)).toEqual([]);
  });
});
