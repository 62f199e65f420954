import { AUTHOR_LABELS, type LivePin } from '../../core/pins.js';
import { count } from '../../core/tokens.js';
import { ageLabel } from '../labels.js';
import { List } from '../list.js';
import { Pager } from '../pager.js';
import type { Binding, Body, Screen, Size } from '../screen.js';
import type { Session } from '../session.js';
import { flat, paragraphs, styled, type Line } from '../text.js';
import { PinEditor } from './pin-editor.js';

export async function openPins(session: Session): Promise<Screen> {
  return new Pins(session, new List(await session.memory.pins()));
}

/** The project's live pins. */
class Pins implements Screen {
  constructor(
    private readonly session: Session,
    private readonly list: List<LivePin>,
  ) {}

  title(): Line {
    return [styled('bold', 'Pins'), `  ${count(this.list.items.length, 'pin')} in this project`];
  }

  body({ height }: Size): Body {
    if (this.list.items.length === 0) return { lines: [['No pins yet. Press n to write one, or s for suggestions.']] };
    return this.list.body(height, ({ at, by, text }) => [
      [styled('dim', `${ageLabel(at)}  ${AUTHOR_LABELS[by]}  `), flat(text)],
    ]);
  }

  bindings(): Binding[] {
    const { session, list } = this;
    const { navigator } = session;
    const pin = list.current;
    const forPin = ({ ref, text }: LivePin): Binding[] => [
      {
        keys: ['e', 'enter'],
        hint: 'edit',
        help: "replace this pin; an agent's note becomes yours",
        run: () => navigator.push(new PinEditor(session, text, { replaces: ref })),
      },
      { keys: ['x'], hint: 'remove', help: 'remove this pin', run: () => navigator.push(this.askToRemove(ref, text)) },
    ];
    return [
      { keys: ['n'], hint: 'new', help: 'write a pin', run: () => navigator.push(new PinEditor(session, '')) },
      ...(pin ? forPin(pin) : []),
      {
        keys: ['s'],
        hint: 'suggest',
        help: 'see what you have said in several threads',
        run: () => navigator.open(() => openSuggestions(session, this)),
      },
      ...list.bindings(),
    ];
  }

  async refresh(): Promise<void> {
    this.list.items = await this.session.memory.pins();
    this.list.moveTo(this.list.at);
  }

  private askToRemove(ref: string, text: string): Screen {
    const { memory, navigator } = this.session;
    const run = async (): Promise<void> => {
      await memory.unpin([ref]);
      navigator.stack.pop();
      await this.refresh();
    };
    const confirm = { keys: ['y'], hint: 'remove it', help: 'remove this pin', run };
    return new Pager([styled('bold', `Remove ${ref}?`)], paragraphs(text), [confirm]);
  }
}

async function openSuggestions(session: Session, pins: Pins): Promise<Screen> {
  const { memory, navigator } = session;
  const list = new List(await memory.suggestPins());
  const edit = (): void => {
    const { text, sources } = list.current ?? {};
    if (text) navigator.push(new PinEditor(session, text, { from: sources?.[0]?.ref }));
  };
  return {
    title: () => [styled('bold', 'Suggestions'), '  what you have said in several threads'],
    body: ({ height }) =>
      list.items.length === 0
        ? { lines: [['Nothing to suggest.']] }
        : list.body(height, ({ threads, text }) => [[styled('dim', `${count(threads, 'thread')}  `), flat(text)]]),
    bindings: () => [
      { keys: ['p', 'enter'], hint: 'pin', help: 'pin this for the project', run: edit },
      ...list.bindings(),
    ],
    async refresh() {
      list.items = await memory.suggestPins();
      list.moveTo(list.at);
      await pins.refresh();
    },
  };
}
