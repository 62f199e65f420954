import type { ThreadSummary } from '../../app/threads.js';
import { describeWork } from '../../briefing/describe-work.js';
import { threadName } from '../../core/ids.js';
import { count } from '../../core/tokens.js';
import type { ThreadInfo } from '../../threads/types.js';
import { ageLabel, breakLabel } from '../labels.js';
import { List } from '../list.js';
import type { Binding, Body, Screen, Size } from '../screen.js';
import { findBreaks, threadSelector, type Session } from '../session.js';
import { column, styled, measureWidth, type Line } from '../text.js';
import { openPins } from './pins.js';
import { openTimeline } from './timeline.js';
import { openBrief, openTurns } from './turns.js';

const MAX_NAME_WIDTH = 20;
const NO_THREADS = 'No threads found. To read some from elsewhere: memoryctl import <path>';
const NO_THREADS_HERE = 'No threads in this project. Press a to see the others.';

/** A thread opens on its states, where a loss would show, or on its turns if it has none. */
export function openThread(session: Session, thread: ThreadInfo): Promise<Screen> {
  return thread.states > 0 || thread.cloneOf ? openTimeline(session, thread) : openTurns(session, thread);
}

/** The threads, most recent first, each with its work and the worst of its breaks. */
export class Threads implements Screen {
  private readonly list: List<ThreadSummary>;
  private inView: ThreadSummary[] = [];
  private checking = false;

  constructor(
    private readonly session: Session,
    threads: ThreadSummary[],
  ) {
    this.list = new List(threads);
  }

  title(): Line {
    const where = this.session.all ? 'in all projects' : 'in this project';
    return [styled('bold', 'memoryctl'), `  ${count(this.list.items.length, 'thread')} ${where}`];
  }

  body({ height }: Size): Body {
    const { list, session } = this;
    if (list.items.length === 0) return { lines: [[session.all ? NO_THREADS : NO_THREADS_HERE]] };
    const widest = list.items.reduce((most, thread) => Math.max(most, measureWidth([threadName(thread)])), 0);
    this.inView = [];
    const draw = (thread: ThreadSummary): Line[] => {
      this.inView.push(thread);
      const work = `    ${describeWork(thread)}${thread.ending ? `   "${thread.ending}"` : ''}`;
      return [this.row(thread, Math.min(MAX_NAME_WIDTH, widest)), [styled('dim', work)]];
    };
    return list.body(height, draw, 2);
  }

  bindings(): Binding[] {
    const { all } = this.session;
    return [
      {
        keys: ['enter', 'right'],
        hint: 'open',
        help: "see the thread's states, or its turns if it has none",
        run: () => this.open(openThread),
      },
      { keys: ['t'], hint: 'turns', help: "see the thread's turns", run: () => this.open(openTurns) },
      { keys: ['w'], help: 'see where its work stands', run: () => this.open(openBrief) },
      {
        keys: ['a'],
        hint: all ? 'this project' : 'all projects',
        help: 'switch between this project and all',
        run: () => this.reload(!all),
      },
      { keys: ['r'], hint: 'reload', help: 'read what is new', run: () => this.reload(all) },
      {
        keys: ['p'],
        hint: 'pins',
        help: "see this project's pins",
        run: () => this.session.navigator.open(() => openPins(this.session)),
      },
      ...this.list.bindings(),
    ];
  }

  /** Checks the threads in view one at a time, so that keys are answered in between. */
  async idle(): Promise<void> {
    const { session } = this;
    if (this.checking) return;
    this.checking = true;
    try {
      while (session.navigator.shows(this)) {
        const next = this.inView.find((thread) => thread.states > 0 && !session.losses.has(threadSelector(thread)));
        if (!next) return;
        await findBreaks(session, next);
        await session.navigator.drawn();
      }
    } finally {
      this.checking = false;
    }
  }

  private row(thread: ThreadSummary, nameWidth: number): Line {
    const { all, losses, wording } = this.session;
    const found = thread.states > 0 ? losses.get(threadSelector(thread))?.breaks : [];
    const open = found?.filter((each) => !each.repairedBy) ?? [];
    const worst = open.find((each) => each.kind !== 'drift') ?? open[0] ?? found?.[0];
    return [
      ...column([threadName(thread)], nameWidth),
      styled('dim', ` ${ageLabel(thread.activeAt)} ${count(thread.states, 'state', 'states').padStart(10)}  `),
      worst ? breakLabel(worst) : styled('dim', found ? '     ' : '…    '),
      '  ',
      styled('cyan', all && thread.cwd ? `${wording.folder(thread.cwd)}  ` : ''),
      styled('dim', thread.cloneOf ? '(clone) ' : ''),
      thread.title,
    ];
  }

  private async open(screen: typeof openThread): Promise<void> {
    const { session, list } = this;
    const thread = list.current;
    if (thread) await session.navigator.open(() => screen(session, thread));
  }

  private reload(all: boolean): Promise<void> {
    const { session } = this;
    const load = async (): Promise<Screen> => {
      const threads = new Threads(session, await session.memory.threads({ all }));
      session.all = all;
      session.losses.clear();
      return threads;
    };
    return session.navigator.open(load, { replace: true });
  }
}
