import { obj, str, strings, type Json } from '../../core/json.js';
import { textState } from '../../core/state.js';
import type { Events } from '../lines.js';
import { readCopiedPart, isMarker, type CopiedPart } from '../marker.js';
import { agentMessage, goalNote, idByTime, textNote, type Identity, type Occurrences } from '../notes.js';
import { readUserText } from '../user-text.js';
import type { Message, Session } from './session.js';
import { readReport, ToolReader } from './tools.js';

const BEFORE_TYPED_COMMAND = 'The following tool was executed by the user';

/** Turns a session's messages, in order, into events. */
export class MessageReader {
  /** True while yielding the events of a clone's copied part. */
  copying = false;
  readonly #seen: Occurrences = { at: null, counts: {} };
  readonly #tools: ToolReader;
  #runningCommand?: string;
  #copy?: CopiedPart;
  #prompt?: Message;

  constructor(
    private readonly thread: string,
    private readonly session: Session,
    /** The first record of the turn that a message is in. */
    private readonly firstRecordAt: (message: string) => string | undefined,
  ) {
    this.#tools = new ToolReader(session.dataFolder);
  }

  /** The messages that a later reading needs again, because they began something that has not ended. */
  get unfinished(): string[] {
    const { plan, background } = this.#tools;
    const commands = [...background.values()].map(({ call }) => call.message);
    return strings([this.#runningCommand, plan.since, ...commands]);
  }

  *read(message: Message): Events {
    if (message.info.role === 'user') this.#prompt = message;
    const mark = obj(this.#prompt?.parts[0]?.metadata).memoryctl;
    if (mark !== undefined) yield* this.#readCopy(message, mark);
    else if (message.info.role === 'user') yield* this.#readPrompt(message);
    else if (message.info.summary === true) yield* this.#readSummary(message);
    else if (message.info.role === 'assistant') yield* this.#readReply(message);
  }

  *#readPrompt(message: Message): Events {
    for (const part of message.parts) {
      if (part.type === 'shell-ended') yield* this.#tools.readShellEnd(obj(part.state));
      const text = str(part.text) ?? '';
      if (!text.trim() || part.synthetic || part.ignored) continue;
      const identity = this.#identify(message, part, 'user', text);
      if (part.type === 'goal') yield goalNote(identity, text, 'active');
      else if (part.type === 'report') yield readReport(identity, text);
      else if (part.type === 'notice') yield textNote(identity, 'notice', text);
      else if (part.type !== 'text') continue;
      else if (this.session.parent) yield textNote(identity, 'task', text);
      else yield* readUserText(identity, unquoted(text));
    }
  }

  /** OpenCode ignores a summary that failed or was stopped. */
  *#readSummary(message: Message): Events {
    const { info, parts } = message;
    if (!info.finish || info.error) return;
    // A fork or an import writes a finished message first, and its parts afterwards.
    if (!parts.some(({ type }) => type === 'text' || type === 'step-finish')) return;
    const text = strings(parts.map((part) => part.type === 'text' && part.text)).join('\n');
    const tail = str(info.keepID ?? this.#prompt?.parts.find(({ type }) => type === 'compaction')?.tail_start_id);
    const origin = { model: str(info.modelID), keptFrom: tail && this.firstRecordAt(tail) };
    const identity = this.#identify(message, info, 'state', text);
    yield { type: 'record', record: { ...textState(text), ...identity, ...origin } };
  }

  *#readReply(message: Message): Events {
    const { info, parts } = message;
    const isTyped = this.#prompt?.parts.some(({ text, synthetic }) => synthetic && text === BEFORE_TYPED_COMMAND);
    const byUser = info.byUser === true || isTyped || undefined;
    if (info.running) this.#runningCommand ??= message.id;
    // Once the work has begun, the plan is no longer a draft to follow.
    if (info.agent === 'build') this.#tools.plan = {};
    const cwd = str(obj(info.path).cwd) ?? this.session.cwd;
    for (const part of parts) {
      const text = str(part.text) ?? '';
      const streaming = part.time !== undefined && !obj(part.time).end && !obj(info.time).completed;
      if (part.type === 'text' && text.trim() && !streaming && !part.synthetic)
        yield agentMessage(this.#identify(message, part, 'assistant', text), text);
      if (part.type !== 'tool') continue;
      const content = [part.callID, part.tool, obj(obj(part.state).input).command].map((each) => str(each) ?? '');
      const identity = this.#identify(message, part, 'tool', ...content);
      yield* this.#tools.read(part, { identity, message: message.id, cwd, byUser });
    }
  }

  /** Collects the messages that memoryctl wrote, which end with a reply. */
  *#readCopy({ info, parts }: Message, mark: unknown): Events {
    if (info.role === 'user' && isMarker(mark)) this.#copy = { marker: mark, contents: [] };
    if (info.role === 'user') this.#copy?.contents.push(str(parts[0]?.text) ?? '');
    else if (this.#copy) {
      this.copying = true;
      yield* readCopiedPart(this.#copy.marker, { host: 'opencode', id: this.thread }, this.#copy.contents);
      this.copying = false;
      this.#copy = undefined;
    }
    // In OpenCode 2, a command or a summary can follow with no message of the user's in between.
    if (info.role !== 'user') this.#prompt = undefined;
  }

  /** A fork gives its copies new ids and keeps their times. */
  #identify({ id, created }: Message, row: Json, ...content: string[]): Identity {
    return { id: idByTime(this.#seen, created, 'opencode', ...content), at: created, externalId: str(row.id) ?? id };
  }
}

/** `opencode run` puts quotes around an argument that has a space in it. */
function unquoted(text: string): string {
  const inner = text.slice(1, -1);
  const wasQuoted = text.startsWith('"') && text.endsWith('"') && inner.includes(' ') && !/(?<!\\)"/.test(inner);
  return wasQuoted ? inner.replaceAll('\\"', '"') : text;
}
