import type { Line } from './text.js';

export interface Size {
  width: number;
  height: number;
}

/** What a screen shows between the title and the keys. */
export interface Body {
  lines: Line[];
  /** The index of the line under the cursor. */
  cursor?: number;
  /** Such as `3/500`. */
  position?: string;
}

export interface Binding {
  /** Characters, or names as `parseKeys` gives them. */
  keys: string[];
  /** How the keys are written, if not as the first of them. */
  label?: string;
  /** A word for the bottom row. Without one, the binding is listed only under `?`. */
  hint?: string;
  help: string;
  run(): unknown;
}

export interface Screen {
  title(): Line;
  body(size: Size): Body;
  /** Lists the most useful keys first, since a narrow terminal drops the last hints. */
  bindings(): Binding[];
  /** If a screen defines this, printable keys go here instead of to the bindings. */
  type?(character: string): void;
  /** Called when the screen above it has changed the store and closed. */
  refresh?(): Promise<void>;
  /** Called on the top screen after each key, once it has been drawn: the place for slow work. */
  idle?(): Promise<void>;
}

/** The keys that move in a list or a text. `move` may be asked to go past either end. */
export function movement(move: (rows: number) => void, page: number): Binding[] {
  return [
    { keys: ['up', 'k', 'ctrl-p'], label: '↑ k', help: 'up', run: () => move(-1) },
    { keys: ['down', 'j', 'ctrl-n'], label: '↓ j', help: 'down', run: () => move(1) },
    { keys: ['pageup', 'ctrl-b'], label: 'pgup', help: 'a page up', run: () => move(-page) },
    { keys: ['pagedown', 'ctrl-f'], label: 'pgdn', help: 'a page down', run: () => move(page) },
    { keys: ['home', 'g'], label: 'home g', help: 'to the start', run: () => move(-Infinity) },
    { keys: ['end', 'G'], label: 'end G', help: 'to the end', run: () => move(Infinity) },
  ];
}
