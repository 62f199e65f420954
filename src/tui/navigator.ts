import { setImmediate as nextTurn } from 'node:timers/promises';
import { errorMessage } from '../core/errors.js';
import { typedCharacter } from './keys.js';
import { Pager } from './pager.js';
import type { Binding, Screen } from './screen.js';
import { styled, type Line } from './text.js';

/** The stack of screens. Keys are handled one at a time, so those typed ahead reach the screen they were meant for. */
export class Navigator {
  /** A message for the user, until the next key. */
  notice: Line = [];
  readonly stack: Screen[] = [];
  private queue: Promise<void> = Promise.resolve();
  private closed = false;

  constructor(
    private readonly display: { redraw(): void; close(): void },
    private readonly everywhere: Binding[],
  ) {}

  /** Whether the user is looking at `screen`. */
  shows(screen: Screen): boolean {
    return !this.closed && this.screen === screen;
  }

  get screen(): Screen | undefined {
    return this.stack.at(-1);
  }

  /** The keys of the top screen, and then those of every screen. */
  bindings(): [own: Binding[], common: Binding[]] {
    const back = { keys: ['esc', 'left', 'backspace'], hint: 'back', help: 'go back', run: () => this.stack.pop() };
    const common = [
      ...this.everywhere,
      ...(this.stack.length > 1 ? [back] : []),
      { keys: ['?'], hint: 'keys', help: 'list the keys', run: () => this.help() },
      { keys: ['q'], hint: 'quit', help: 'quit; so does ctrl-c', run: () => this.quit() },
    ];
    const own = this.screen?.bindings() ?? [];
    const quit = { keys: ['ctrl-c'], hint: 'quit', help: 'quit', run: () => this.quit() };
    return [own, this.screen?.type ? [{ ...back, keys: ['esc'] }, quit] : common];
  }

  press(key: string): void {
    if (key === 'ctrl-c') return this.quit();
    this.queue = this.queue.then(() => this.attempt(() => this.handle(key))).then(() => this.redrawThenIdle());
  }

  push(...screens: Screen[]): void {
    this.stack.push(...screens);
    this.redrawThenIdle();
  }

  /** Shows the screen that `load` makes, on top of the present one or in its place. */
  async open(load: () => Screen | Promise<Screen>, { replace = false, doing = 'Reading…' } = {}): Promise<void> {
    const waiting = [styled('dim', doing)];
    this.say(waiting);
    await this.drawn();
    const screen = await load();
    if (this.notice === waiting) this.notice = [];
    if (replace) this.stack.pop();
    this.push(screen);
    await this.drawn();
  }

  say(notice: Line): void {
    this.notice = notice;
    this.redraw();
  }

  redraw(): void {
    this.display.redraw();
  }

  /** Resolves once the frame is drawn and pending keys are read. Await it before slow work, since the store blocks. */
  async drawn(): Promise<void> {
    await nextTurn();
    await nextTurn();
  }

  /** Runs `work`. If it fails, the user is told and stays where they are. */
  async attempt(work: () => unknown): Promise<void> {
    if (this.closed) return;
    try {
      await work();
    } catch (error) {
      this.say([styled('red', errorMessage(error))]);
    }
  }

  quit(): void {
    this.closed = true;
    this.display.close();
  }

  private handle(key: string): unknown {
    this.notice = [];
    const character = typedCharacter(key);
    if (character && this.screen?.type) return this.screen.type(character);
    const bindings = this.bindings().flat();
    return bindings.find((each) => each.keys.includes(key))?.run();
  }

  /** Lets the top screen do its slow work, once it has been drawn. */
  private redrawThenIdle(): void {
    this.redraw();
    void this.drawn().then(() => this.attempt(() => this.screen?.idle?.()));
  }

  private help(): void {
    if (this.screen instanceof Help) return void this.stack.pop();
    const rows = this.bindings()
      .flat()
      .map((each) => ({ lead: [styled('cyan', `  ${keyLabel(each).padEnd(8)}`)], text: [each.help] }));
    this.push(new Help([styled('bold', 'Keys')], rows));
  }
}

class Help extends Pager {}

export function keyLabel({ label, keys }: Binding): string {
  return label ?? keys[0] ?? '';
}
