import type { RecordEvent } from '../../core/events.js';
import { int, obj, objects, str, strings, extractText, type Json } from '../../core/json.js';
import type { CommandRecord } from '../../core/records.js';
import type { Events } from '../lines.js';
import {
  commandEvent,
  editNote,
  patchText,
  planNote,
  planStep,
  readNotes,
  searchNotes,
  toolNote,
  type Identity,
} from '../notes.js';
import { readFullOutput } from './files.js';

/** A tool call that waits for its result. */
export interface Call {
  id: string;
  name: string;
  input: Json;
}

/** pi has no field for the exit code. It ends the text of a failure with one of these. */
const STATUS = /(?:^|\n\n)Command (?:exited with code (-?\d+)|timed out after [^\n]*|aborted|terminated [^\n]*)$/;
const TRUNCATED = /\n\n\[Showing (?:lines|last) [^\n]*?(?:Full output: ([^\n]+))?\]$/;

export function* readToolResult(
  { name, input }: Call,
  result: Json,
  identity: Identity,
  cwd: string | undefined,
): Events {
  if (name === 'bash' || name === 'powershell') {
    // A command that ran and failed ends with its status. Any other error is pi's or an extension's refusal to run it.
    if (result.isError === true && !STATUS.test(extractText(result.content))) return;
    yield readCommand({ type: 'command', ...identity, command: str(input.command) ?? '', cwd, exitCode: null }, result);
  } else if (result.isError === true) return;
  else if (name === 'edit' || name === 'write') {
    const edits = Array.isArray(input.edits) ? objects(input.edits) : [input];
    const patch = edits.map((edit) => patchText(edit.oldText, edit.newText ?? edit.content)).join('\n');
    yield editNote(identity, strings([input.path]), patch);
  } else if (name === 'read') yield* readNotes(identity, strings([input.path]));
  else if (name === 'grep' || name === 'find') yield* searchNotes(identity, input.pattern, input.path);
  else if (name === 'todo') yield* readTodos(identity, obj(result.details));
  // Any other tool is an MCP server's or an extension's, which is how pi reaches the web.
  else if (name !== 'ls') yield toolNote(identity, name, input, extractText(result.content));
}

/** pi has no to-do list of its own. This is the one of the extension that comes with it. */
function* readTodos(identity: Identity, { action, todos, error }: Json): Events {
  if (!Array.isArray(todos) || action === 'list' || error !== undefined) return;
  const steps = objects(todos).map((todo) =>
    planStep(str(todo.text) ?? '', todo.done === true ? 'completed' : 'pending'),
  );
  yield planNote(identity, steps);
}

/** A `!command`. */
export function readUserCommand(message: Json, identity: Identity, cwd: string | undefined): RecordEvent {
  const whole = message.truncated === true ? readFullOutput(message.fullOutputPath) : (str(message.output) ?? '');
  const record = { ...identity, command: str(message.command) ?? '', cwd, exitCode: int(message.exitCode) ?? null };
  const cutByHost = whole === undefined || undefined;
  return commandEvent({ ...record, byUser: true, cutByHost }, whole ?? str(message.output));
}

function readCommand(base: CommandRecord, result: Json): RecordEvent {
  const text = extractText(result.content);
  const status = result.isError === true ? STATUS.exec(text) : null;
  const shown = text.slice(0, status?.index);
  const cut = TRUNCATED.exec(shown);
  const printed = shown === '(no output)' ? '' : shown;
  // A failure has no details, so its text is the only place that names the file.
  const whole = cut ? readFullOutput(obj(result.details).fullOutputPath ?? cut[1]) : printed;
  const exitCode = result.isError === false ? 0 : status?.[1] === undefined ? null : Number(status[1]);
  const failed = (result.isError === true && exitCode === null) || undefined;
  const record = { ...base, exitCode, failed, cutByHost: whole === undefined || undefined };
  return commandEvent(record, whole ?? shown);
}
