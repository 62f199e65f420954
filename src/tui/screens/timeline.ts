import { describeBreak, describeComparison, type BreakInfo } from '../../briefing/losses-wording.js';
import { MemoryctlError } from '../../core/errors.js';
import { threadName } from '../../core/ids.js';
import { COVERAGE_LABELS, stateLabel } from '../../core/labels.js';
import { count, size } from '../../core/tokens.js';
import type { StateInfo, ThreadInfo } from '../../threads/types.js';
import { breakLabel } from '../labels.js';
import { List } from '../list.js';
import type { Binding, Body, Screen, Size } from '../screen.js';
import { findBreaks, threadSelector, type Session } from '../session.js';
import { flat, styled, wrap, type Line } from '../text.js';
import { openDiff } from './diff.js';
import { openMerge } from './merge.js';
import { openHistory, openRecord } from './record.js';
import { openBrief, openTurns } from './turns.js';

const DETAIL_ROWS = 2;
/** Below this width, times and sizes are left out to make room for the breaks. */
const NARROW_WIDTH = 66;

export async function openTimeline(session: Session, thread: ThreadInfo): Promise<Timeline> {
  const states = await session.memory.states({ thread: threadSelector(thread), quick: true });
  // A thread that has been compacted since it was listed may have a new break.
  if (states.filter((state) => state.number !== null).length !== thread.states)
    session.losses.delete(threadSelector(thread));
  return new Timeline(session, thread, states);
}

/** A thread's states, oldest first, with its breaks marked. */
export class Timeline implements Screen {
  private readonly list: List<StateInfo>;
  private readonly selected = new Set<StateInfo>();
  private readonly key: string;
  private readonly widths: Record<'label' | 'kind' | 'time', number>;

  constructor(
    private readonly session: Session,
    readonly thread: ThreadInfo,
    states: StateInfo[],
  ) {
    this.key = threadSelector(thread);
    this.list = new List(states);
    this.list.moveTo(Infinity);
    const widest = (text: (state: StateInfo) => string): number =>
      states.reduce((most, state) => Math.max(most, text(state).length), 0);
    this.widths = {
      label: widest(stateLabel),
      kind: widest(({ kind }) => kind),
      time: widest(({ at }) => session.wording.when(at)),
    };
  }

  title(): Line {
    return [styled('bold', threadName(this.thread)), `  ${this.thread.title}`];
  }

  body({ width, height }: Size): Body {
    if (this.list.items.length === 0)
      return { lines: [['This thread has not been compacted yet. Press l for its history.']] };
    const { widths, session } = this;
    const timeAndSize = ({ at, bytes }: StateInfo): string =>
      `${session.wording.when(at).padEnd(widths.time)} ${size(bytes).padStart(9)}  `;
    const body = this.list.body(height - 2 - DETAIL_ROWS, (state) => [
      [
        this.selected.has(state) ? styled('green', '[x] ') : styled('dim', '[ ] '),
        styled('bold', stateLabel(state).padEnd(widths.label)),
        `  ${state.kind.padEnd(widths.kind)}  `,
        styled('dim', width < NARROW_WIDTH ? '' : timeAndSize(state)),
        ...this.remark(state),
      ],
    ]);
    return { ...body, lines: [...body.lines, [], this.summary(), ...this.details(width)] };
  }

  bindings(): Binding[] {
    const { session, list, key: thread } = this;
    const opens = (load: () => Promise<Screen>, doing?: string) => () => session.navigator.open(load, { doing });
    const state = list.current;
    const history = {
      keys: ['l'],
      hint: state ? undefined : 'log',
      help: 'list the messages and commands, at this state',
      run: opens(() => openHistory(session, this.thread, state?.ref)),
    };
    if (!state) return [history];
    return [
      {
        keys: ['enter', 'right'],
        hint: 'open',
        help: "see the state's items",
        run: opens(() => openRecord(session, state.ref, this.thread)),
      },
      { keys: ['space'], hint: 'select', help: 'select the state, or unselect it', run: () => this.toggle(state) },
      {
        keys: ['d'],
        hint: 'diff',
        help: 'compare the selected states; with none, this state and the one before',
        run: opens(() => openDiff(session, this.toCompare(state), thread)),
      },
      {
        keys: ['m'],
        hint: 'merge',
        help: 'preview the merge of the selected states',
        run: opens(() => openMerge(session, { thread, refs: this.toMerge(state) }), 'Merging…'),
      },
      { keys: ['t'], hint: 'turns', help: "see the thread's turns", run: opens(() => openTurns(session, this.thread)) },
      { keys: ['w'], help: 'see where the work stands', run: opens(() => openBrief(session, this.thread)) },
      history,
      { keys: ['b'], help: 'go to the next break', run: () => this.nextBreak() },
      {
        keys: ['r'],
        help: 'preview the merge that repairs every break',
        run: opens(() => openMerge(session, { thread }), 'Merging…'),
      },
      { keys: ['u'], help: 'unselect all', run: () => this.selected.clear() },
      ...list.bindings(),
    ];
  }

  idle(): Promise<void> {
    return findBreaks(this.session, this.thread);
  }

  private breakAt(state: StateInfo): BreakInfo | undefined {
    return this.session.losses.get(this.key)?.breaks.find((each) => each.firstBad === stateLabel(state));
  }

  private remark(state: StateInfo): Line {
    const found = this.breakAt(state);
    if (!found) return [styled('dim', COVERAGE_LABELS[state.covers])];
    const what =
      found.kind === 'drift'
        ? `"${flat(found.dropped[0] ?? '')}"`
        : `all it knew${found.kind === 'emptied' ? '' : ` up to ${found.lastGood}`}`;
    return [breakLabel(found), ` dropped ${what}`];
  }

  private summary(): Line {
    const report = this.session.losses.get(this.key);
    const chosen = this.list.items.filter((state) => this.selected.has(state)).map(stateLabel);
    if (chosen.length === 1) return [`  ${chosen.join()} selected. Select more, or move to the other state.`];
    if (chosen.length > 1) return [`  ${chosen.length} selected: ${chosen.join(' ')}`];
    if (!report) return [styled('dim', '  Looking for breaks…')];
    const { breaks } = report;
    const open = breaks.filter((each) => !each.repairedBy).length;
    if (open === 0 && breaks[0]) return [`  Repaired in a clone: ${breaks[0].resume}`];
    const offer = (key: string, what: string): Line => ['  ', styled('cyan', key), styled('dim', ` ${what}`)];
    if (open === 0) return [`  ${describeComparison(report).toReversed().join(' ')}`];
    return [`  ${count(open, 'break')}.`, ...offer('b', 'next break'), ...offer('r', 'repair'), ...offer('l', 'log')];
  }

  /** Describes the break under the cursor in more detail than fits in its row. */
  private details(width: number): Line[] {
    const found = this.list.current && this.breakAt(this.list.current);
    if (!found) return [];
    const { kind, firstBad, dropped } = found;
    const text =
      kind === 'drift'
        ? `${firstBad} dropped ${count(dropped.length, 'rule or open failure', 'rules or open failures')}: ${dropped.map((each) => `"${flat(each)}"`).join(' ')}`
        : describeBreak(found);
    const rows = wrap({ lead: ['  '], text: [text] }, width - 1);
    return rows.slice(0, DETAIL_ROWS).map((row, at) => (at === DETAIL_ROWS - 1 && rows[at + 1] ? [...row, '…'] : row));
  }

  private toggle(state: StateInfo): void {
    if (!this.selected.delete(state)) this.selected.add(state);
  }

  /** The refs of the selected states. If only one is selected, the state under the cursor is added. */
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
