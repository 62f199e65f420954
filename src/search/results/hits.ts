import { describePin } from '../../briefing/pin-info.js';
import { sanitize } from '../../core/frame.js';
import { formatRef, stateRef } from '../../core/ids.js';
import { formatStateLabel } from '../../core/state.js';
import { iso } from '../../core/time.js';
import type { Freshness } from '../../evidence/freshness.js';
import { listPlaces } from '../../store/entries.js';
import { readNumberedStates, type NumberedState } from '../../store/history.js';
import { keyOfRecord, type Stored } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { threadByKey } from '../../store/threads.js';
import { readThreadTitle } from '../../threads/names.js';
import { introduce } from './format.js';
import type { Hit, Passage } from './hit.js';
import { preparePassage, type QuoteOptions } from './quote.js';
import { divideRoom } from './room.js';
import type { Draft } from './turns.js';

/** A result that can be cut to any size. */
export interface PreparedHit {
  /** The bytes that its text could use. */
  size: number;
  cut(bytes: number): Hit;
}

const NOT_JUDGED: Freshness = { verdict: 'unknown', reason: 'only commands are judged' };
/** The line that introduces a passage. */
const INTRODUCTION_BYTES = 36;
/** A passage that would be cut shorter than this is left out, unless it is the first. */
const MIN_PASSAGE_BYTES = 160;

export function prepareHits(store: Store, drafts: Draft[], options: QuoteOptions): PreparedHit[] {
  const states = new Map<number, NumberedState[]>();
  return drafts.map((draft) => {
    const [{ stored, place }] = draft.parts;
    const { thread, position } = place;
    if (!states.has(thread)) states.set(thread, readNumberedStates(store, thread));
    const next = place.live ? states.get(thread)?.find((each) => each.position >= position) : undefined;
    return prepareHit(store, draft, next ? formatStateLabel(next) : findDescribedState(store, stored), options);
  });
}

/** For a note that describes a state, that state's label. If the note compares two states, the newer one's. */
function findDescribedState(store: Store, { record }: Stored): string | null {
  const id = record.type === 'note' ? record.about?.at(-1) : undefined;
  const key = id === undefined ? undefined : keyOfRecord(store, id);
  if (id === undefined || key === undefined) return null;
  const [place] = listPlaces(store, key);
  const placed = place && readNumberedStates(store, place.thread).find(({ state }) => state.id === id);
  return placed ? formatStateLabel(placed) : stateRef(id);
}

function prepareHit(store: Store, draft: Draft, state: string | null, options: QuoteOptions): PreparedHit {
  const [{ stored, place }] = draft.parts;
  const { record } = stored;
  const thread = threadByKey(store, place.thread);
  const facts = {
    type: record.type,
    later: draft.later && formatRef(draft.later.record),
    at: iso(record.at),
    host: thread.host,
    thread: thread.id,
    subject: readThreadTitle(store, thread),
    externalId: record.externalId === undefined ? null : sanitize(record.externalId),
    state,
    undone: !place.live,
    pin: describePin(store, record),
  };
  const parts = draft.parts.map((part) => ({ ...part, ...preparePassage(store, part, options) }));
  const cut = (bytes: number, kept = parts): Hit => {
    const shares = divideRoom(kept, bytes - INTRODUCTION_BYTES * (kept.length - 1));
    if (kept.length > 1 && kept.some(({ size }, at) => (shares[at] ?? 0) < Math.min(size, MIN_PASSAGE_BYTES))) {
      const [least] = kept.slice(1).sort((a, b) => a.weight - b.weight);
      return cut(
        bytes,
        kept.filter((part) => part !== least),
      );
    }
    const passages = kept.map((part, at) => part.cut(shares[at] ?? 0));
    const { ref, kind, repliedTo, command, freshness = NOT_JUDGED } = passages[0] as Passage;
    const unquoted = [...parts.filter((part) => part.match && !kept.includes(part)), ...draft.more];
    const text = passages.map((each, at) => (at === 0 ? each.text : `${introduce(each)}\n${each.text}`)).join('\n');
    const more = unquoted.map((each) => formatRef(each.stored.record));
    return { ref, kind, text, ...facts, freshness, repliedTo, command, passages, more };
  };
  return { size: parts.reduce((sum, { size }) => sum + size + INTRODUCTION_BYTES, -INTRODUCTION_BYTES), cut };
}
