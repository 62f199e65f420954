/** Memory that is put into a running thread: the items that Codex is sent, and how its rollout then shows them. */
import type { CloneItem } from '../../core/clone.js';
import { frame, NOTE_PREFIX } from '../../core/frame.js';
import { buildInjectionNote } from '../../core/injection.js';
import { extractText, int, obj, objects, str, tryParse, type Json } from '../../core/json.js';
import type { InjectedState } from '../../core/records.js';
import { compactionId, opaqueState } from '../../core/state.js';
import type { Events } from '../lines.js';
import { contentId, type Session } from './session.js';
import { opaqueEvent } from './states.js';

/** Starts the first message. A frame with the list of the states follows, as JSON on one line. */
const LIST_HEADING = `${NOTE_PREFIX}Injected states:\n`;
const KINDS = ['opaque', 'text', 'merged'] as const;

/**
 * The items for `thread/inject_items`. Text goes in developer messages, as a hook's does, because Codex treats those as
 * it treats opaque items: a compaction or an interruption takes both. A user or agent message would outlast the state
 * that it introduces, and could end up introducing the thread's own.
 */
export function buildInjectedItems(states: InjectedState[], items: CloneItem[]): Json[] {
  const message = (text: string): Json => ({
    type: 'message',
    role: 'developer',
    content: [{ type: 'input_text', text }],
  });
  return [
    message(LIST_HEADING + frame('memoryctl', JSON.stringify(states))),
    ...items.map((each) => (each.role === 'opaque' ? obj(JSON.parse(each.item)) : message(each.text))),
  ];
}

/** Reads the list that opens an injection. Any other developer message gives nothing. */
export function* readInjectedList(session: Session, message: Json, at: number | null): Events {
  const text = extractText(message.content);
  if (!text.startsWith(LIST_HEADING)) return;
  const states = objects(tryParse(text.split('\n')[2])).flatMap(readInjectedState);
  if (states.length === 0) return;
  session.injected = states.flatMap(({ kind, digest }) => (kind === 'opaque' ? digest : []));
  yield { type: 'record', record: buildInjectionNote(contentId(session, 'injected', text), at, states) };
}

/** Reads an opaque item outside a `compacted` record, which Codex itself never puts there. */
export function* readLooseState(session: Session, item: Json, at: number | null): Events {
  const { kind, digest, bytes } = opaqueState(str(item.encrypted_content));
  if (session.injected?.includes(digest)) return;
  // Before its first turn, the item is what another tool started the thread from, and so its own past.
  if (session.model === undefined || (session.prompts.length === 0 && !session.subagent)) {
    yield opaqueEvent(session, item, { at });
    return;
  }
  const id = contentId(session, 'injected', digest);
  const itemId = str(item.id);
  const state = { id: itemId ? compactionId(itemId, digest) : id, kind, digest, bytes, from: '' };
  // No other thread of the store may have it, so the note keeps the item.
  yield { type: 'record', record: buildInjectionNote(id, at, [state]), original: JSON.stringify(item) };
}

function readInjectedState(value: Json): InjectedState[] {
  const [id, digest, from, bytes] = [str(value.id), str(value.digest), str(value.from), int(value.bytes)];
  const kind = KINDS.find((each) => each === value.kind);
  const isValid = id && /^[0-9a-f]{32}$/.test(id) && kind && digest && from !== undefined && bytes !== undefined;
  return isValid ? [{ id, kind, digest, bytes, from }] : [];
}
