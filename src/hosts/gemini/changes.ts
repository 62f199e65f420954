import type { ImportEvent } from '../../core/events.js';
import { isUuid } from '../../core/ids.js';
import { obj, objects, str, type Json } from '../../core/json.js';
import { textState } from '../../core/state.js';
import { MalformedRecord, type Events } from '../lines.js';
import { readCopiedPart, isMarker } from '../marker.js';
import { listKeptEntries, toContextEntry, rewind, takeRepeat, type Chat, type ContextEntry } from './chat.js';
import { locateChat } from './files.js';
import { identifyMessage, readMessage } from './messages.js';
import { extractBody, holdsSnapshot, isAcknowledgement, isSnapshot, startsHistory, extractUserText } from './parts.js';

/**
 * Turns a chat's change log into events. Removals are ignored, since they only say what the model no longer sees. A
 * compaction has no record of its own: it is a user message, a fixed reply, the kept messages again, and a removal.
 * Gemini CLI also rewrites the whole history under new ids when it truncates old outputs or loads a checkpoint.
 */
export class ChangeLog {
  /** A user message that is held back until the next change shows whether it is a summary. */
  #waiting?: Json;
  #compaction?: { summary: Json; tail: Json[] };
  readonly #unknown = new Set<string>();
  /** Every id that the context has had, so that a new message needs no search. */
  readonly #ids = new Set<unknown>();
  readonly #indexed = new WeakSet<ContextEntry>();

  constructor(
    private readonly chat: Chat,
    private readonly file: string,
  ) {}

  *read(change: Json): Events {
    const operation = Object.keys(change).find((key) => key.startsWith('$'));
    if (!operation && typeof change.sessionId !== 'string') {
      if (typeof change.id === 'string') return yield* this.#take(change);
      throw new MalformedRecord('the message has no id');
    }
    // `lastUpdated` is set right after a message only if it was really sent, so that message is no summary.
    const sent = 'lastUpdated' in obj(change.$set);
    if (sent && this.chat.replay) return;
    yield* this.#endBatch(sent);
    this.chat.changed = operation !== undefined;
    if (operation === '$rewindTo') yield* rewind(this.chat, str(change.$rewindTo) ?? '');
    else if (operation === '$set') yield* this.#readFacts(obj(change.$set));
    else if (operation === undefined) yield* this.#readHeader(change);
    else if (operation !== '$patch') yield* this.#warn(`a change of the unknown kind ${operation}`);
  }

  /** Yields the message or compaction that was held back. */
  *flush(sent = false): Events {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    const text = waiting && !sent ? extractBody(waiting) : '';
    if (waiting && (isSnapshot(text) || (this.chat.changed && holdsSnapshot(text)))) this.#beginCompaction(waiting);
    else if (waiting) yield* this.#place(waiting);
    if (this.#compaction) yield this.#buildState(this.#compaction.summary, this.#compaction.tail);
    this.#compaction = undefined;
  }

  *#endBatch(sent = false): Events {
    yield* this.flush(sent);
    this.chat.inTail = false;
    delete this.chat.replay;
  }

  *#readHeader(header: Json): Events {
    const { chat } = this;
    chat.subagent = header.kind === 'subagent';
    if (chat.subagent)
      yield { type: 'thread', host: 'gemini', id: chat.thread, parent: locateChat(this.file).parent ?? '' };
    const version = header.version ?? header.schemaVersion ?? header.formatVersion;
    if (version !== undefined) yield* this.#warn(`the unknown format version ${JSON.stringify(version)}`);
    yield* this.#readFacts(header);
  }

  *#readFacts({ summary, messages }: Json): Events {
    if (str(summary)) yield { type: 'thread', host: 'gemini', id: this.chat.thread, title: str(summary) };
    for (const message of objects(messages)) if (typeof message.id === 'string') yield* this.#take(message);
    yield* this.#endBatch();
  }

  *#take(message: Json): Events {
    const { chat } = this;
    if (message.memoryctl !== undefined && (yield* this.#readCopy(message))) return;
    const waiting = this.#waiting;
    if (waiting) {
      this.#waiting = undefined;
      const isReply = message.type === 'gemini' && message.model !== undefined;
      if (isAcknowledgement(message) || (!isReply && isSnapshot(extractBody(waiting)))) {
        this.#beginCompaction(waiting);
        if (!chat.inTail) yield* this.flush();
      } else yield* this.#place(waiting);
    }
    if (this.#compaction) this.#compaction.tail.push(message);
    else if (chat.inTail) chat.context.push(toContextEntry(message, 'copy'));
    else if (this.#find(message)) yield* this.#place(message);
    else if (this.#isRepeat(message)) return;
    else if (message.type === 'user') this.#waiting = message;
    else yield* this.#place(message);
  }

  /** The <session_context> message has a fixed id. If it has a UUID instead, it starts a rewritten history. */
  #isRepeat(message: Json): boolean {
    const { chat } = this;
    if (message.model !== undefined) delete chat.replay;
    else if (chat.changed && chat.context.length > 0 && startsHistory(message) && isUuid(String(message.id)))
      chat.replay = { before: chat.context.splice(0), known: false };
    return takeRepeat(chat, message);
  }

  *#place(message: Json): Events {
    const known = this.#find(message);
    // A reply is rewritten as its tool calls progress. Any other message needs reading only once.
    if (known?.kind) return;
    const entry = known ?? toContextEntry(message, extractUserText(message) ? 'turn' : undefined);
    if (!known) this.chat.context.push(entry);
    for (const event of readMessage(this.chat, message, this.file)) {
      entry.record ??= event.record.id;
      yield event;
    }
  }

  #beginCompaction(summary: Json): void {
    this.#compaction = { summary, tail: [] };
    this.chat.inTail = this.chat.changed && !this.chat.replay;
  }

  #buildState(summary: Json, tail: Json[]): ImportEvent {
    const { chat } = this;
    const copies = listKeptEntries(chat, tail);
    const identity = identifyMessage(chat, summary);
    const keptFrom = copies.find(({ record }) => record)?.record;
    chat.context = [toContextEntry(summary, 'state', identity.id), ...copies];
    const record = { ...textState(extractBody(summary)), ...identity, model: chat.model, keptFrom };
    return { type: 'record', record };
  }

  /** Collects the messages that memoryctl wrote, which end with a reply. Returns whether this was one. */
  *#readCopy(message: Json): Generator<ImportEvent, boolean> {
    const { chat } = this;
    if (this.#find(message)) return true;
    if (isMarker(message.memoryctl)) chat.copy = { marker: message.memoryctl, contents: [] };
    const { copy } = chat;
    if (!copy) return false;
    chat.context.push(toContextEntry(message, 'copy'));
    const last = Array.isArray(message.content) ? (message.content.at(-1) as unknown) : undefined;
    if (message.type === 'user') copy.contents.push(str(obj(last).text) ?? '');
    else {
      delete chat.copy;
      yield* readCopiedPart(copy.marker, { host: 'gemini', id: chat.thread }, copy.contents);
    }
    return true;
  }

  #find({ id }: Json): ContextEntry | undefined {
    const { context } = this.chat;
    for (const entry of context.slice(context.findLastIndex((each) => this.#indexed.has(each)) + 1)) {
      this.#indexed.add(entry);
      this.#ids.add(entry.id);
    }
    return this.#ids.has(id) ? context.findLast((entry) => entry.id === id) : undefined;
  }

  *#warn(what: string): Events {
    if (this.#unknown.has(what)) return;
    this.#unknown.add(what);
    yield {
      type: 'warning',
      message: `${this.file}: this Gemini CLI chat has ${what}, so its version is newer than memoryctl knows. What could be read was imported.`,
    };
  }
}
