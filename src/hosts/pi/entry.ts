import { isObject, obj, objects, str, extractText, type Json } from '../../core/json.js';
import { textState } from '../../core/state.js';
import { parseTime } from '../../core/time.js';
import { MalformedRecord, MAX_OPEN_CALLS, pushBounded, takeFirst, type Events } from '../lines.js';
import { readCopiedPart, isMarker, type CopiedPart } from '../marker.js';
import { agentMessage, idByTime, textNote, type Identity, type Occurrences } from '../notes.js';
import { readUserText } from '../user-text.js';
import { readToolResult, readUserCommand, type Call } from './tools.js';

/** What the reader must remember from one entry to the next. It is saved in the cursor. */
export interface Session {
  thread: string;
  cwd?: string;
  model?: string;
  calls: Call[];
  seen: Occurrences;
  /** Set while reading the part of a clone that memoryctl wrote. */
  copy?: CopiedPart;
}

export const FORMAT_VERSION = 3;
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n[^]*?\n<\/skill>/;
const ATTACHED_FILE = /^<file name="([^"]+)">[^]*?<\/file>\n?/;

export function newSession(thread: string): Session {
  return { thread, calls: [], seen: { at: null, counts: {} } };
}

/** The events for one line. Unknown types are normal, since extensions add their own. */
export function* readEntry(session: Session, entry: Json, file: string): Events {
  const thread = { host: 'pi', id: session.thread };
  if (session.copy && entry.memoryctl === true) {
    session.copy.contents.push(extractText(entry.content ?? obj(entry.message).content));
    return;
  }
  if (session.copy) yield* readCopiedPart(session.copy.marker, thread, session.copy.contents);
  session.copy = entry.type === 'custom' && isMarker(entry.data) ? { marker: entry.data, contents: [] } : undefined;

  // Entry ids are short, and pi invents them when it migrates a version 1 file. Times and contents stay.
  const at = parseTime(entry.timestamp);
  const identify = (...content: string[]): Identity => ({
    id: idByTime(session.seen, at, 'pi', at === null ? session.thread : '', ...content),
    at,
    externalId: str(entry.id),
  });
  const summary = str(entry.summary) ?? '';
  if (entry.type === 'session') {
    session.cwd = str(entry.cwd);
    yield { type: 'thread', ...thread, cwd: session.cwd };
    if (![undefined, 1, 2, FORMAT_VERSION].includes(entry.version as number)) {
      const message = `${file}: this pi session has format version ${JSON.stringify(entry.version)}, and memoryctl knows 1 to ${FORMAT_VERSION}. What could be read was imported.`;
      yield { type: 'warning', message };
    }
  } else if (entry.type === 'session_info') yield { type: 'thread', ...thread, title: str(entry.name) || undefined };
  else if (entry.type === 'compaction')
    yield { type: 'record', record: { ...textState(summary), ...identify('state', summary), model: session.model } };
  // A branch summary describes an abandoned branch and replaces nothing, so it is not a state.
  else if (entry.type === 'branch_summary' && summary) yield textNote(identify('branch', summary), 'report', summary);
  else if (entry.type === 'custom_message') {
    // An extension's message. A hidden one is context, which comes again with every prompt.
    const text = extractText(entry.content);
    if (entry.display === true && text.trim()) yield textNote(identify('notice', text), 'notice', text);
  } else if (entry.type === 'message') {
    if (!isObject(entry.message)) throw new MalformedRecord('the message entry has no message');
    yield* readMessage(session, entry.message, identify);
  }
}

function* readMessage(session: Session, message: Json, identify: (...content: string[]) => Identity): Events {
  const text = extractText(message.content);
  if (message.role === 'user') {
    const words =
      collapseAttachments(text) || (objects(message.content).some(({ type }) => type === 'image') ? '[image]' : '');
    if (words.trim()) yield* readUserText(identify('user', text), words);
  } else if (message.role === 'assistant') {
    session.model = str(message.model) ?? session.model;
    if (text.trim()) yield agentMessage(identify('assistant', text), text);
    for (const { type, id, name, arguments: input } of objects(message.content)) {
      if (type !== 'toolCall' || typeof id !== 'string' || typeof name !== 'string') continue;
      takeFirst(session.calls, (call) => call.id === id);
      pushBounded(session.calls, MAX_OPEN_CALLS, { id, name, input: obj(input) });
    }
  } else if (message.role === 'toolResult') {
    const call = takeFirst(session.calls, ({ id }) => id === message.toolCallId);
    if (call)
      yield* readToolResult(call, message, identify('result', call.id, JSON.stringify(call.input), text), session.cwd);
  } else if (message.role === 'bashExecution' && typeof message.command === 'string')
    yield readUserCommand(message, identify('typed', message.command, str(message.output) ?? ''), session.cwd);
}

/** pi expands a skill or a file that the user named into its whole text. This restores the name. */
function collapseAttachments(text: string): string {
  const skill = SKILL.exec(text);
  if (skill) return `/skill:${skill[1]} ${text.slice(skill[0].length).trim()}`.trim();
  let names = '';
  let rest = text;
  for (let file = ATTACHED_FILE.exec(rest); file; file = ATTACHED_FILE.exec(rest)) {
    names += `@${file[1]} `;
    rest = rest.slice(file[0].length);
  }
  return names ? `${names}${rest}`.trim() : text;
}
