import type { PinOptions } from '../../app/pin.js';
import { byteLength, oneLine } from '../../core/tokens.js';
import type { Binding, Body, Screen, Size } from '../screen.js';
import type { Session } from '../session.js';
import { styled, wrap, type Line } from '../text.js';

/** Past the limit of a pin, so that a text which is too long is refused and never pinned in part. */
const MAX_DRAFT_BYTES = 4000;

/** The text of a new pin. Nothing is pinned until the user presses enter. */
export class PinEditor implements Screen {
  private text: string;

  constructor(
    private readonly session: Session,
    text: string,
    private readonly options: PinOptions = {},
  ) {
    this.text = oneLine(text, MAX_DRAFT_BYTES);
  }

  title(): Line {
    const { replaces } = this.options;
    return [styled('bold', replaces ? `Replace ${replaces}` : 'New pin'), '  for every brief of this project'];
  }

  body({ width, height }: Size): Body {
    return { lines: wrap({ text: [this.text, styled('cyan', '█')] }, width - 1).slice(-height) };
  }

  bindings(): Binding[] {
    const erase = (end: RegExp) => () => {
      this.text = this.text.replace(end, '');
    };
    return [
      { keys: ['enter'], hint: 'pin it', help: 'pin this text', run: () => this.save() },
      { keys: ['backspace'], help: 'delete a character', run: erase(/.$/u) },
      { keys: ['ctrl-w'], hint: 'delete a word', help: 'delete a word', run: erase(/\S*\s*$/) },
      { keys: ['ctrl-u'], hint: 'clear', help: 'delete all', run: erase(/.+/) },
    ];
  }

  type(character: string): void {
    if (byteLength(this.text) < MAX_DRAFT_BYTES) this.text += character;
  }

  private async save(): Promise<void> {
    const { memory, navigator } = this.session;
    const { ref, added, by } = await memory.pin(this.text, this.options);
    navigator.stack.pop();
    await navigator.screen?.refresh?.();
    const note = by === 'agent' ? " as an agent's note" : '';
    navigator.say([styled('green', `${added ? 'Pinned' : 'Already pinned'} ${ref}${note}.`)]);
  }
}

/** The key that pins a record, in words that the user can change first. */
export function pinBinding(session: Session, ref: string): Binding {
  const open = async (): Promise<Screen> => {
    const shown = await session.memory.show(ref);
    return new PinEditor(session, shown.type === 'command' ? shown.command : shown.text, { from: ref });
  };
  return { keys: ['p'], hint: 'pin', help: 'pin this for the project', run: () => session.navigator.open(open) };
}
