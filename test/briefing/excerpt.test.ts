import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderParts, textPart } from '../../src/briefing/budget.js';
import { excerpt } from '../../src/briefing/excerpt.js';
import { splitSentences } from '../../src/briefing/sentences.js';
import { clip } from '../../src/core/tokens.js';

const ANSWER = `Perfect, that helps a lot. Let me summarise.

The crossing times were wrong because \`tides.js\` reads local time. The first release did so too.

**Not done:**
- The winter timetable still uses the old offset. Printing is in October.

\`\`\`js
const offset = 0;
\`\`\`

If you want, I can fix that next.`;

test('an excerpt has what was settled, keeps an item under its heading, and marks each gap', () => {
  expect(excerpt(splitSentences(ANSWER), 150)).toBe(
    '… The crossing times were wrong because `tides.js` reads local time. … Not done: - The winter timetable still uses the old offset. …',
  );
});

test('the offer at the end of the latest answer is kept, since it still waits for a reply', () => {
  expect(excerpt(splitSentences(ANSWER), 130, { isLatest: true })).toContain('I can fix that next.');
});

test('an excerpt never passes its budget', () => {
  const line = fc.oneof(fc.constantFrom(...ANSWER.split('\n'), '| a | b |', '# 船'), fc.string({ unit: 'grapheme' }));
  const property = fc.property(fc.array(line), fc.integer({ min: 0, max: 400 }), (lines, bytes) => {
    expect(Buffer.byteLength(excerpt(splitSentences(lines.join('\n')), bytes))).toBeLessThanOrEqual(bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('parts stay within their budget, and are whole if they fit', () => {
  const sizes = fc.array(fc.tuple(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 1, max: 9 })), { maxLength: 8 });
  const property = fc.property(sizes, fc.integer({ min: 0, max: 1500 }), (given, bytes) => {
    const texts = given.map(([size]) => 'x'.repeat(size));
    const parts = texts.map((text, index) => textPart(text, given[index][1], (room) => clip(text, room)));
    const sizeOf = (all) => all.reduce((sum, text) => sum + (text ? Buffer.byteLength(text) + 1 : 0), 0);
    const rendered = renderParts(parts, bytes);
    expect(sizeOf(rendered)).toBeLessThanOrEqual(bytes);
    if (sizeOf(texts) <= bytes) expect(rendered).toEqual(texts);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
