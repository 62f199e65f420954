import { grouped } from '../core/tokens.js';
import { movement, type Binding, type Body } from './screen.js';
import type { Line } from './text.js';

/** A cursor over items. Only the items in view are laid out, so the length costs nothing. */
export class List<T> {
  private index = 0;
  private top = 0;
  private page = 1;

  constructor(public items: T[] = []) {}

  get current(): T | undefined {
    return this.items[this.index];
  }

  get at(): number {
    return this.index;
  }

  moveTo(index: number): void {
    this.index = Math.max(0, Math.min(this.items.length - 1, index));
  }

  bindings(): Binding[] {
    return movement((rows) => this.moveTo(this.index + rows), this.page);
  }

  /** `draw` gives an item's lines, which must be `linesEach` in number. */
  body(height: number, draw: (item: T) => Line[], linesEach = 1): Body {
    const { items, index } = this;
    this.page = Math.max(1, Math.floor(height / linesEach));
    this.top = Math.max(0, index - this.page + 1, Math.min(this.top, index, items.length - this.page));
    const lines = items
      .slice(this.top, this.top + this.page)
      .flatMap((item, offset) =>
        draw(item).map((line, row) => [row === 0 && this.top + offset === index ? '> ' : '  ', ...line]),
      );
    if (items.length === 0) return { lines };
    return {
      lines,
      cursor: (index - this.top) * linesEach,
      position: `${grouped(index + 1)}/${grouped(items.length)}`,
    };
  }
}
