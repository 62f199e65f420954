import type { Context } from '../../context/context.js';
import type { CloneItem } from '../../core/clone.js';
import { MemoryctlError } from '../../core/errors.js';
import { threadName } from '../../core/ids.js';
import type { StateRecord } from '../../core/records.js';
import { compactItems } from '../../hosts/codex/transient.js';
import { recordById } from '../../store/records.js';
import type { Thread } from '../../store/threads.js';
import type { CloneSources } from '../clone/sources.js';
import { asMerge } from '../create-merge.js';
import { buildPartItems } from '../parts.js';
import { FOREIGN_OPENING, foreignClosing, NEUTRAL_ROLE, note } from '../wording.js';
import { withCodex, type CodexOptions } from './app-server-session.js';
import { saveCodexState } from './provenance.js';

const ALTERNATIVE = 'leave out --fold, and the clone gets the parts side by side.';

/** Has Codex compact all the parts into one opaque state, in the order that a clone would give them. */
export async function foldWithCodex(
  context: Context,
  { continued, foreign }: CloneSources,
  options: CodexOptions,
): Promise<{ state: StateRecord; sources: CloneSources }> {
  const { store } = context;
  const toItems = (state: StateRecord | undefined, ownThread?: Thread): CloneItem[] =>
    buildPartItems(store, { parts: state?.merge?.parts ?? [], ownThread, readsOpaque: true, bytes: 0 }).items;
  const role = continued?.state ? foreignClosing(threadName(continued.thread)) : NEUTRAL_ROLE;
  const foreignItems = foreign ? [note(FOREIGN_OPENING), ...toItems(foreign), note(role)] : [];
  const items = [...foreignItems, ...toItems(continued?.state, continued?.thread)];
  const event = await withCodex(context, options, ALTERNATIVE, (session) => compactItems(session, items));
  if (event.record.type !== 'state' || event.record.kind !== 'opaque') {
    throw new MemoryctlError(
      `Codex gave plain text and no encrypted state, as it does under the provider "${(event.record as StateRecord).provider}". ` +
        `That drops the encrypted parts, so it was not stored. Use an OpenAI provider, or ${ALTERNATIVE}`,
    );
  }

  const ids = [foreign, continued?.state].flatMap((state) => state?.merge?.sources ?? []);
  const newest = ids.at(-1) ?? '';
  const through = (recordById(store, newest)?.record as StateRecord | undefined)?.made?.of?.through ?? newest;
  const of = continued?.state && { thread: { host: continued.thread.host, id: continued.thread.id }, through };
  // It knows nothing newer than its sources, so it takes their time.
  const state = saveCodexState(context, event, { by: 'fold', sources: ids, of }, (continued?.state ?? foreign)?.at);
  const merge = asMerge(context, state);
  if (continued?.state) return { state, sources: { continued: { ...continued, state: merge } } };
  return { state, sources: { continued, foreign: merge } };
}
