import { constants } from 'node:os';
import { render, type Instance } from 'ink';
import type { ReactElement } from 'react';
import { Canvas } from './canvas.js';
import { Frame } from './frame.js';
import type { Navigator } from './navigator.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Draws the browser on this process's terminal. */
export class Display {
  private showing?: { ink: Instance; frame: () => ReactElement };
  private due = false;

  /** Resolves when the browser is closed. However that happens, the terminal is as it was before. */
  async show(navigator: Navigator): Promise<void> {
    const canvas = new Canvas(process.stdout);
    const frame = (): ReactElement => <Frame navigator={navigator} size={canvas.size} colour={!process.env.NO_COLOR} />;
    const leave = (): void => canvas.leave();
    const resized = (): void => {
      canvas.invalidate();
      this.redraw();
    };
    const signalled = (signal: (typeof SIGNALS)[number]): void => {
      process.exitCode = 128 + constants.signals[signal];
      navigator.quit();
    };
    process.on('exit', leave).stdout.on('resize', resized);
    for (const signal of SIGNALS) process.on(signal, signalled);
    try {
      // With `debug`, ink hands over each frame whole and leaves the cursor alone.
      const stdout = canvas as unknown as NodeJS.WriteStream;
      this.showing = { ink: render(frame(), { stdout, debug: true, exitOnCtrlC: false, patchConsole: false }), frame };
      await this.showing.ink.waitUntilExit();
    } finally {
      this.showing = undefined;
      leave();
      process.off('exit', leave).stdout.off('resize', resized);
      for (const signal of SIGNALS) process.off(signal, signalled);
    }
  }

  /** Schedules a frame. Calls in the same turn of the event loop share one. */
  redraw(): void {
    if (this.due) return;
    this.due = true;
    setImmediate(() => {
      this.due = false;
      this.showing?.ink.rerender(this.showing.frame());
    });
  }

  close(): void {
    this.showing?.ink.unmount();
    this.showing = undefined;
  }
}
