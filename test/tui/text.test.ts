import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { Pager } from '../../src/tui/pager.js';
import { fit, paragraphs, wrap } from '../../src/tui/text.js';

const textOf = (spans) => spans.map((span) => span.text).join('');
const pieces = ['a', 'word', ' ', '    ', '- ', '\t', '漢', '👩‍👩‍👧', 'e\u0301', '🇩🇪', 'x'.repeat(50)];
const texts = (...more) => fc.array(fc.constantFrom(...pieces, ...more), { size: 'medium' }).map((all) => all.join(''));
const widths = fc.integer({ min: 4, max: 100 });

test('no row is wider than it may be, or holds a control character', () => {
  fc.assert(
    fc.property(texts('\x1b[31m', '\x1b', '\x9b', '\r', '\n', '\b', '\u2028'), widths, (text, width) => {
      for (const row of [fit([text], width), ...wrap({ lead: ['> '], text: [text] }, width)].map(textOf)) {
        expect(stringWidth(row)).toBeLessThanOrEqual(width);
        expect(row).not.toMatch(/[\p{Cc}\u2028]/u);
      }
    }),
  );
});

test('wrapping loses nothing but spaces', () => {
  const bare = (text) => text.replace(/\s/g, '');
  fc.assert(
    fc.property(texts(), widths, (text, width) => {
      expect(bare(textOf(wrap({ text: [text] }, width).flat()))).toBe(bare(text));
    }),
  );
});

test('a pager keeps its place through a resize, and stops at both ends', () => {
  const lines = Array.from({ length: 50 }, (_, n) => `line${n} ${'word '.repeat(20)}end${n}`);
  const pager = new Pager([], paragraphs(lines.join('\n')));
  const press = (key) =>
    pager
      .bindings()
      .find(({ keys }) => keys.includes(key))
      .run();
  const rows = (width) => pager.body({ width, height: 10 }).lines.map(textOf);
  rows(200);
  press('up');
  press('pagedown');
  expect([rows(200)[0], rows(30)[0]]).toEqual([lines[9], expect.stringMatching(/^line9 /)]);
  press('end');
  press('down');
  expect(rows(30).at(-1)).toMatch(/end49$/);
  expect(rows(200)).toEqual(lines.slice(-10));
});
