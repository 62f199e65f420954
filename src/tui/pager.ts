import { movement, type Binding, type Body, type Screen, type Size } from './screen.js';
import { wrap, type Line, type Paragraph, type Span } from './text.js';

/** A scroll position. Unlike a row number, it points at the same text after a resize. */
type Position = [paragraph: number, row: number];

/** A screen of text to scroll through. Only the paragraphs in view are wrapped. */
export class Pager implements Screen {
  private top: Position = [0, 0];
  private size: Size = { width: 80, height: 1 };
  private readonly wrapped = new Map<number, Span[][]>();

  constructor(
    private readonly heading: Line,
    private readonly paragraphs: Paragraph[],
    private readonly actions: Binding[] = [],
  ) {}

  title(): Line {
    return this.heading;
  }

  bindings(): Binding[] {
    const page = Math.max(1, this.size.height - 1);
    return [
      ...this.actions,
      {
        keys: ['space'],
        hint: this.actions.length < 3 ? 'page' : undefined,
        help: 'a page down',
        run: () => this.scroll(page),
      },
      ...movement((rows) => this.scroll(rows), page),
    ];
  }

  body(size: Size): Body {
    if (size.width !== this.size.width) this.wrapped.clear();
    this.size = size;
    this.scroll(0);
    const [first, skipped] = this.top;
    const rows: Line[] = [];
    let next = first;
    while (next < this.paragraphs.length && rows.length < skipped + size.height)
      rows.push(...this.wrapParagraph(next++));
    const ended = next === this.paragraphs.length && rows.length <= skipped + size.height;
    const share = `${Math.min(99, Math.floor((100 * next) / this.paragraphs.length))}%`;
    return {
      lines: rows.slice(skipped, skipped + size.height),
      position: ended ? (first + skipped > 0 ? 'end' : '') : share,
    };
  }

  private scroll(rows: number): void {
    const last = this.step([this.paragraphs.length, 0], -this.size.height);
    const [paragraph, row] = this.top;
    const from: Position = [paragraph, Math.min(row, this.wrapParagraph(paragraph).length - 1)];
    const to: Position = rows === Infinity ? last : rows === -Infinity ? [0, 0] : this.step(from, rows);
    this.top = (to[0] - last[0] || to[1] - last[1]) > 0 ? last : to;
  }

  private step([paragraph, start]: Position, rows: number): Position {
    let row = start + rows;
    while (row < 0 && paragraph > 0) row += this.wrapParagraph(--paragraph).length;
    while (paragraph < this.paragraphs.length && row >= this.wrapParagraph(paragraph).length)
      row -= this.wrapParagraph(paragraph++).length;
    return [paragraph, Math.max(0, row)];
  }

  private wrapParagraph(index: number): Span[][] {
    const rows = this.wrapped.get(index) ?? wrap(this.paragraphs[index] ?? { text: [] }, this.size.width);
    this.wrapped.set(index, rows);
    return rows;
  }
}
