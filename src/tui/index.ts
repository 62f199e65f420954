import type { Memory } from '../app/memory.js';
import type { MemoryOptions } from '../context/context.js';
import { size } from '../core/tokens.js';
import type { Merge } from '../handoff/types.js';
import { Display } from './display.js';
import { Navigator } from './navigator.js';
import { Search } from './screens/search.js';
import { openThread, Threads } from './screens/threads.js';
import { Timeline } from './screens/timeline.js';
import { Turns } from './screens/turns.js';
import { threadSelector, type Session, type Wording } from './session.js';
import { styled } from './text.js';

export interface BrowseOptions {
  /** The browser takes over the terminal, so warnings and progress must go through it. */
  open(listeners: Required<Pick<MemoryOptions, 'onWarning' | 'onProgress'>>): Memory;
  /** Reports the progress of an import that runs before the first screen. */
  onProgress: NonNullable<MemoryOptions['onProgress']>;
  wording: Wording;
  hosts: string[];
  thread?: string;
  all?: boolean;
}

/** What to print after the browser closes. */
export interface Outcome {
  merges: Merge[];
  warnings: string[];
}

/** Runs the browser on this process's terminal, until the user quits. */
export async function browse(options: BrowseOptions): Promise<Outcome> {
  const { wording, hosts, thread, all = false } = options;
  const warnings = new Set<string>();
  const display = new Display();
  const navigator = new Navigator(display, [
    { keys: ['/'], hint: 'search', help: 'search as you type', run: () => search(session) },
  ]);
  const memory = options.open({
    onWarning(message) {
      if (!warnings.has(message)) navigator.say([styled('yellow', message)]);
      warnings.add(message);
    },
    onProgress(progress) {
      const { task, done, total } = progress;
      if (!navigator.screen) options.onProgress(progress);
      else if (task === 'download')
        navigator.say(done < total ? [`Downloading the embedding model, once: ${size(done)} of ${size(total)}`] : []);
    },
  });
  const session: Session = { memory, navigator, wording, hosts, all, losses: new Map(), merges: [] };
  try {
    // Look the thread up before taking over the terminal, so that a wrong --thread is an ordinary error.
    const [named] = thread === undefined ? [] : (await memory.status({ thread })).threads;
    if (named) session.losses.set(threadSelector(named), named);
    const threads = new Threads(session, await memory.threads({ all }));
    navigator.push(threads, ...(named ? [await openThread(session, named)] : []));
    await display.show(navigator);
    return { merges: session.merges, warnings: [...warnings] };
  } finally {
    memory.close();
  }
}

function search(session: Session): void {
  const { navigator } = session;
  const current = navigator.stack.findLast((screen) => screen instanceof Timeline || screen instanceof Turns);
  navigator.push(new Search(session, current?.thread));
}
