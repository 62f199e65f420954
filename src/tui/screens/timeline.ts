import type { BreakInfo, StateInfo, ThreadInfo } from '../../app/types.js';
import { MemoryctlError } from '../../core/errors.js';
import { threadName } from '../../core/ids.js';
import { count, size } from '../../core/tokens.js';
import { breakLabel, stateLabel } from '../labels.js';
import { List } from '../list.js';
import type { Binding, Body, Screen, Size } from '../screen.js';
import { findBreaks, keyOf, type Session } from '../session.js';
import { flat, styled, type Line } from '../text.js';
import { openDiff } from './diff.js';
import { openHistory } from './history.js';
import { openMerge } from './merge.js';
import { openRecord } from './record.js';

const COVERAGE = { all: '', head: 'covers only the start', tail: 'covers only the end' };

export async function openTimeline(session: Session, thread: ThreadInfo): Promise<Timeline> {
  const states = await session.memory.states({ thread: keyOf(thread) });
  // A thread that has been compacted since it was listed may have a new break.
  if (states.filter((state) => state.number !== null).length !== thread.states) session.breaks.delete(keyOf(thread));
  return new Timeline(session, thread, states);
}

/** A thread's states, oldest first, with its breaks marked. */
export class Timeline implements Screen {
  private readonly list: List<StateInfo>;
  private readonly selected = new Set<StateInfo>();
  private readonly key: string;

  constructor(
    private readonly session: Session,
    readonly thread: ThreadInfo,
    states: StateInfo[],
  ) {
    this.key = keyOf(thread);
    this.list = new List(states);
    this.list.moveTo(Infinity);
  }

  title(): Line {
    return [styled('bold', threadName(this.thread)), `  ${this.thread.title}`];
  }

  body({ height }: Size): Body {
    const { items } = this.list;
    if (items.length === 0) return { lines: [['This thread has not been compacted yet. Press l for its history.']] };
    const labelWidth = items.reduce((most, state) => Math.max(most, stateLabel(state).length), 0);
    const timeWidth = items.reduce((most, state) => Math.max(most, this.session.wording.when(state.at).length), 0);
    const kindWidth = items.reduce((most, state) => Math.max(most, state.kind.length), 0);
    const body = this.list.body(height - 2, (state) => [
      [
        this.selected.has(state) ? styled('green', '[x] ') : styled('dim', '[ ] '),
        styled('bold', stateLabel(state).padEnd(labelWidth)),
        `  ${state.kind.padEnd(kindWidth)}  `,
        styled('dim', `${this.session.wording.when(state.at).padEnd(timeWidth)} ${size(state.bytes).padStart(9)}  `),
        ...this.remark(state),
      ],
    ]);
    return { ...body, lines: [...body.lines, [], this.summary()] };
  }

  bindings(): Binding[] {
    const { session, list, key: thread } = this;
    const open = (load: () => Promise<Screen>, doing?: string): Promise<void> =>
      session.navigator.open(load, { doing });
    const state = list.current;
    const history = {
      keys: ['l'],
      hint: 'log',
      help: 'list the messages and commands, at this state',
      run: () => open(() => openHistory(session, this.thread, state?.ref)),
    };
    if (!state) return [history];
    return [
      {
        keys: ['enter', 'right'],
        hint: 'items',
        help: "see the state's items",
        run: () => open(() => openRecord(session, state.ref, this.thread)),
      },
      { keys: ['space'], hint: 'select', help: 'select the state, or unselect it', run: () => this.toggle(state) },
      {
        keys: ['d'],
        hint: 'diff',
        help: 'compare the selected states; with none, this state and the one before',
        run: () => open(() => openDiff(session, this.toCompare(state), thread)),
      },
      {
        keys: ['m'],
        hint: 'merge',
        help: 'preview the merge of the selected states',
        run: () => open(() => openMerge(session, { thread, refs: this.toMerge(state) }), 'Merging…'),
      },
      history,
      { keys: ['b'], help: 'go to the next break', run: () => this.nextBreak() },
      {
        keys: ['r'],
        help: 'preview the merge that repairs every break',
        run: () => open(() => openMerge(session, { thread }), 'Merging…'),
      },
      { keys: ['u'], help: 'unselect all', run: () => this.selected.clear() },
      ...list.bindings(),
    ];
  }

  idle(): Promise<void> {
    return findBreaks(this.session, this.thread);
  }

  private breakAt(state: StateInfo): BreakInfo | undefined {
    return this.session.breaks.get(this.key)?.find((each) => each.firstBad === stateLabel(state));
  }

  private remark(state: StateInfo): Line {
    const found = this.breakAt(state);
    if (!found) return [styled('dim', COVERAGE[state.covers])];
    const [first = '', ...more] = found.dropped;
    const what =
      found.kind === 'drift' ? `${more.length > 0 ? `${more.length + 1}, such as ` : ''}"${flat(first)}"` : '';
    return [breakLabel(found), ` dropped ${what || `all it knew up to ${found.lastGood}`}`];
  }

  private summary(): Line {
    const breaks = this.session.breaks.get(this.key);
    const chosen = this.list.items.filter((state) => this.selected.has(state)).map(stateLabel);
    if (chosen.length > 0) return [`  ${chosen.length} selected: ${chosen.join(' ')}`];
    if (!breaks) return [styled('dim', '  Looking for breaks…')];
    const open = breaks.filter((each) => !each.repairedBy).length;
    if (open > 0)
      return [`  ${count(open, 'break')}.  `, styled('cyan', 'b'), ' next break  ', styled('cyan', 'r'), ' repair'];
    return [breaks[0] ? `  Repaired in a clone: ${breaks[0].resume}` : '  No loss found.'];
  }

  private toggle(state: StateInfo): void {
    if (!this.selected.delete(state)) this.selected.add(state);
  }

  /** One selected state goes with the one under the cursor. */
  private chosen(current: StateInfo): string[] {
    const states = this.selected.size === 1 ? new Set([...this.selected, current]) : this.selected;
    return [...states].map((state) => state.ref);
  }

  private toCompare(current: StateInfo): string[] {
    const refs = this.chosen(current);
    if (refs.length === 2) return refs;
    if (refs.length > 2)
      throw new MemoryctlError(`${refs.length} states are selected, and a diff takes two. u unselects all.`);
    const previous = this.list.items[this.list.at - 1];
    if (!previous) throw new MemoryctlError(`No state comes before ${stateLabel(current)}. Select two with space.`);
    return [previous.ref, current.ref];
  }

  private toMerge(current: StateInfo): string[] {
    const refs = this.chosen(current);
    if (refs.length < 2) throw new MemoryctlError('Select two or more states with space, then press m.');
    return refs;
  }

  private async nextBreak(): Promise<void> {
    await this.idle();
    const places = this.list.items.flatMap((state, index) => (this.breakAt(state) ? [index] : []));
    this.list.moveTo(places.find((index) => index > this.list.at) ?? places[0] ?? this.list.at);
  }
}
