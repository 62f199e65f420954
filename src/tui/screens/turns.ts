import type { TurnInfo } from '../../briefing/turn-info.js';
import { threadName } from '../../core/ids.js';
import { count } from '../../core/tokens.js';
import type { ThreadInfo } from '../../threads/types.js';
import { ageLabel } from '../labels.js';
import { List } from '../list.js';
import { Pager } from '../pager.js';
import type { Binding, Body, Screen, Size } from '../screen.js';
import { threadSelector, type Session } from '../session.js';
import { flat, paragraphs, styled, type Line } from '../text.js';
import { pinBinding } from './pin-editor.js';
import { openHistory } from './record.js';

const LINES_EACH = 3;

export async function openTurns(session: Session, thread: ThreadInfo): Promise<Turns> {
  return new Turns(session, thread, await session.memory.turns({ thread: threadSelector(thread) }));
}

export async function openBrief(session: Session, thread: ThreadInfo): Promise<Screen> {
  const { brief } = await session.memory.brief({ thread: threadSelector(thread) });
  const body = brief.split('\n').slice(1, -1).join('\n');
  return new Pager([styled('bold', 'Brief'), ` of ${threadName(thread)}`], paragraphs(body));
}

/** A thread's turns, oldest first: what was asked, how it ended and what was changed. */
export class Turns implements Screen {
  private readonly list: List<TurnInfo>;

  constructor(
    private readonly session: Session,
    readonly thread: ThreadInfo,
    turns: TurnInfo[],
  ) {
    this.list = new List(turns);
    this.list.moveTo(Infinity);
  }

  title(): Line {
    const { branch, title } = this.thread;
    return [styled('bold', threadName(this.thread)), styled('cyan', branch ? `  ${branch}` : ''), `  ${title}`];
  }

  body({ height }: Size): Body {
    if (this.list.items.length === 0) return { lines: [['This thread has no turns.']] };
    return this.list.body(height, drawTurn, LINES_EACH);
  }

  bindings(): Binding[] {
    const { session, thread, list } = this;
    const opens = (load: () => Screen | Promise<Screen>) => () => session.navigator.open(load);
    const turn = list.current;
    const history = {
      keys: ['l'],
      hint: 'log',
      help: 'list the messages and commands, at this turn',
      run: opens(() => openHistory(session, thread, turn?.ref)),
    };
    const title = [styled('bold', 'Turn'), ` of ${threadName(thread)}`];
    const read = (): Screen => new Pager(title, paragraphs(turn?.text ?? ''), [history]);
    return [
      ...(turn ? [{ keys: ['enter', 'right'], hint: 'open', help: 'read the turn', run: opens(read) }] : []),
      { keys: ['w'], hint: 'brief', help: 'see where the work stands', run: opens(() => openBrief(session, thread)) },
      history,
      ...(turn ? [pinBinding(session, turn.ref)] : []),
      ...list.bindings(),
    ];
  }
}

function drawTurn({ at, request, conclusion, files, commits, pullRequests, checks }: TurnInfo): Line[] {
  const changes = [
    files.length > 0 && count(files.length, 'file'),
    ...commits.map(({ hash, subject }) => [hash, subject].filter(Boolean).join(' ')),
    ...pullRequests,
    ...checks,
  ];
  const indent = ' '.repeat(6);
  return [
    [styled('dim', `${ageLabel(at)}  `), styled('cyan', flat(request ?? ''))],
    [indent, conclusion === null ? styled('dim', 'no closing answer') : flat(conclusion)],
    [indent, styled('dim', changes.filter(Boolean).join('; '))],
  ];
}
