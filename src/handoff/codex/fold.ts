import type { Context } from '../../context/context.js';
import { MemoryctlError } from '../../core/errors.js';
import { threadName } from '../../core/ids.js';
import type { StateRecord } from '../../core/records.js';
import { compactItems } from '../../hosts/codex/transient.js';
import { recordById } from '../../store/records.js';
import type { Cast } from '../clone/sources.js';
import { partItems } from '../parts.js';
import { asMerge } from '../thread-memory.js';
import { backToOwn, GUESTS_OPENING, NEUTRAL_ROLE, note } from '../wording.js';
import { withCodex, type CodexOptions } from './app-server-session.js';
import { keepMade } from './provenance.js';

const OFFLINE = 'leave out --fold, and the clone gets the parts side by side.';

/** Has Codex compact all the parts into one opaque state, in the order that a clone would give them. */
export async function fold(
  context: Context,
  { own, guest }: Cast,
  options: CodexOptions,
): Promise<{ state: StateRecord; cast: Cast }> {
  const { store } = context;
  const itemsOf = (state: StateRecord | undefined, thread = own?.thread): ReturnType<typeof partItems>['items'] =>
    partItems(store, {
      parts: state?.merge?.parts ?? [],
      own: state === guest ? undefined : thread,
      readsOpaque: true,
      bytes: 0,
    }).items;
  const role = own?.state ? backToOwn(threadName(own.thread)) : NEUTRAL_ROLE;
  const items = [...(guest ? [note(GUESTS_OPENING), ...itemsOf(guest), note(role)] : []), ...itemsOf(own?.state)];
  const event = await withCodex(context, options, OFFLINE, (errand) => compactItems(errand, items));
  if (event.record.type !== 'state' || event.record.kind !== 'opaque') {
    throw new MemoryctlError(
      `Codex gave plain text and no encrypted state, as it does under the provider "${(event.record as StateRecord).provider}". ` +
        `That drops the encrypted parts, so it was not stored. Use an OpenAI provider, or ${OFFLINE}`,
    );
  }

  const sources = [guest, own?.state].flatMap((state) => state?.merge?.sources ?? []);
  const newest = sources.at(-1) ?? '';
  const through = (recordById(store, newest)?.record as StateRecord | undefined)?.made?.of?.through ?? newest;
  const of = own?.state && { thread: { host: own.thread.host, id: own.thread.id }, through };
  // It knows nothing newer than its sources, so it takes their time.
  const state = keepMade(context, event, { by: 'fold', sources, of }, (own?.state ?? guest)?.at);
  const whole = asMerge(context, state);
  return { state, cast: own?.state ? { own: { thread: own.thread, state: whole } } : { own, guest: whole } };
}
