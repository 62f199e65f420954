import { randomUUID } from 'node:crypto';
import { formatPinText, toLivePin } from '../briefing/pin-info.js';
import { requireDurable, type Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { escapeTags, sanitize, stripControls } from '../core/frame.js';
import { formatRef, recordId } from '../core/ids.js';
import type { LivePin } from '../core/pins.js';
import { PINS_HOST } from '../core/records.js';
import { byteLength, grouped, oneLine } from '../core/tokens.js';
import { ImportFilter } from '../import/filter.js';
import { reindexQueued } from '../import/reindex.js';
import { sync } from '../import/sync.js';
import { derive } from '../search/indexing/searchable.js';
import { endPin, listPins, savePin, type Pin } from '../store/pins.js';
import { findPinAuthor, requireChangeablePin } from '../threads/pin-access.js';
import { requireRecord } from '../threads/selectors.js';

export interface UnpinOptions {
  /** Act as an agent, whose pins are notes and cannot displace the user's. Always so inside an agent's shell. */
  agent?: boolean;
}

export interface PinOptions extends UnpinOptions {
  /** The ref of the pin that this one corrects. */
  replaces?: string;
  /** The ref of its source, whose text is pinned if none is given. */
  from?: string;
}

export interface Pinned extends LivePin {
  /** False if the project had this pin already. */
  added: boolean;
  /** The refs of the pins that it replaced. */
  replaced: string[];
}

/** A quarter of what a new session is told. */
const MAX_PIN_BYTES = 1000;

export function pin(context: Context, given: string | undefined, options: PinOptions): Pinned {
  if (given !== undefined || options.from === undefined) checkText(given ?? '', 'The pin', 'Shorten it.');
  requireDurable(context);
  sync(context, { selectors: options.from === undefined ? [] : [options.from] });
  const { store, cwd, workspace } = context;
  if (new ImportFilter(store).checkThread({ host: PINS_HOST, id: '', cwd }) === 'excluded')
    throw new MemoryctlError(`${cwd} is excluded, so nothing is kept for it. See: memoryctl exclude`);
  const by = findPinAuthor(context, options.agent);
  const content = options.from === undefined ? { text: given ?? '' } : readSource(context, options.from, given);
  const id = recordId('pin', randomUUID());
  const draft: Pin = { type: 'note', kind: 'pin', id, at: Date.now(), by, ...content, text: content.text.trim() };
  if (sanitize(draft.text) !== stripControls(draft.text))
    context.warn('The pin holds what looks like a secret, which is masked wherever the pin is shown.');

  const result = store.write(() => {
    const named = options.replaces === undefined ? [] : [requireChangeablePin(context, options.replaces, by)];
    const equal = listPins(store, workspace).filter((each) => formatPinText(each) === formatPinText(draft));
    // By pinning the text of an agent's note, the user makes it their own.
    const known = equal.find((each) => each.by === 'user' || by === 'agent');
    const kept = known ?? savePin(store, draft, derive(draft), { workspace, cwd });
    const replaced = [...named, ...(known ? [] : equal)].filter((each) => each.id !== kept.id);
    for (const each of replaced) endPin(store, each.id, { at: draft.at, replacement: kept.id });
    return { ...toLivePin(kept), added: !known, replaced: [...new Set(replaced.map(formatRef))] };
  });
  reindexQueued(context);
  return result;
}

/** Removes all of these pins or, on an error, none. Returns the pins that are left. */
export function unpin(context: Context, refs: string[], options: UnpinOptions): LivePin[] {
  if (refs.length === 0) throw new UsageError('Name the pin to remove. To list them: memoryctl pins');
  requireDurable(context);
  sync(context);
  const { store, workspace } = context;
  const by = findPinAuthor(context, options.agent);
  store.write(() => {
    const pins = refs.map((ref) => requireChangeablePin(context, ref, by));
    for (const { id } of pins) endPin(store, id, { at: Date.now() });
  });
  return listPins(store, workspace).map(toLivePin);
}

function readSource({ store }: Context, ref: string, given: string | undefined): Pick<Pin, 'text' | 'source'> {
  const { record } = requireRecord(store, ref);
  const source = formatRef(record);
  const text = given ?? (record.type === 'command' ? record.command : record.text);
  checkText(text, `The text of ${source}`, `Give the part to keep: memoryctl pin "<text>" --from ${source}`);
  return { text, source };
}

function checkText(text: string, what: string, fix: string): void {
  const bytes = byteLength(text.trim());
  if (bytes > MAX_PIN_BYTES) {
    const start = oneLine(sanitize(text.slice(0, 10 * MAX_PIN_BYTES)), 40);
    throw new UsageError(
      `${what} ("${start}") has ${grouped(bytes)} bytes, over a pin's limit of ${grouped(MAX_PIN_BYTES)}. ${fix}`,
    );
  }
  if (!escapeTags(text).trim())
    throw new UsageError(`${what} is empty. Say what to keep, such as: memoryctl pin "Never edit migrations/"`);
}
