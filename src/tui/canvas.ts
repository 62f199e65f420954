import { Writable } from 'node:stream';
import type { Size } from './screen.js';

/** The alternate screen, with no cursor and no wrapping at the right edge. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';

/**
 * Takes whole frames from ink and draws the rows that changed, each at its own place. Ink's own drawing erases the
 * user's scrollback whenever a frame fills the terminal, and is thrown off by a resize or by one character whose width
 * the terminal counts differently.
 */
export class Canvas extends Writable {
  private drawn: string[] = [];
  private open = true;

  constructor(private readonly terminal: NodeJS.WriteStream) {
    super({ decodeStrings: false });
    terminal.write(ENTER);
  }

  get columns(): number {
    return this.terminal.columns || 80;
  }

  get rows(): number {
    return this.terminal.rows || 24;
  }

  get size(): Size {
    return { width: this.columns, height: this.rows };
  }

  /** Makes the next frame redraw every row, as is needed after a resize. */
  invalidate(): void {
    this.drawn = [];
  }

  /** Leaves the alternate screen. */
  leave(): void {
    if (this.open) this.terminal.write(LEAVE);
    this.open = false;
  }

  override _write(frame: string, _encoding: string, done: () => void): void {
    if (this.open && frame) {
      const lines = frame.split('\n');
      const rows = Array.from({ length: this.rows }, (_, index) => lines[index] ?? '');
      const changes = rows.map((row, index) => (row === this.drawn[index] ? '' : `\x1b[${index + 1}H\x1b[2K${row}`));
      this.terminal.write(changes.join(''));
      this.drawn = rows;
    }
    done();
  }
}
