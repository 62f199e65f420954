import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, tryParse, type Json } from '../../core/json.js';
import { MAX_OPEN_CALLS, pushBounded, takeFirst } from '../lines.js';
import { readCellOutput } from './cell-results.js';
import { commandLine, isShellTool, readPoll, readResult, resolveWorkdir } from './commands.js';
import { parseResult } from './results.js';
import { callIdentity, type Session } from './session.js';
import { readToolResult } from './tools.js';

/** The user or a policy kept the command from running. */
const REFUSED =
  /^(?:exec command )?rejected\b|^exec_command failed for `[^]*?`: (?:CreateProcess \{ message: ")?Rejected\(/;

/** Notes a tool call, to be paired with its output by `call_id`. */
export function readCall(session: Session, item: Json, at: number | null): void {
  const id = str(item.call_id) ?? str(item.id);
  if (id === undefined) return;
  const local = item.type === 'local_shell_call';
  const namespace = str(item.namespace)?.startsWith('mcp__') ? `${str(item.namespace)}__` : '';
  const name = local ? 'shell' : namespace + (str(item.name) ?? '');
  const input = str(item.arguments) ?? str(item.input) ?? JSON.stringify(item.arguments ?? item.action ?? {});
  pushBounded(session.calls, MAX_OPEN_CALLS, { id, name, input, at });
}

export function* readCallOutput(session: Session, item: Json, at: number | null): Generator<ImportEvent, void> {
  const call = takeFirst(session.calls, (each) => each.id === item.call_id && each.cell === undefined);
  if (!call) return;
  const parts = listOutputParts(item.output);
  const args = obj(tryParse(call.input));
  if (call.name === 'exec') return yield* readCellOutput(session, call, parts);
  const cell = call.name === 'wait' && takeFirst(session.calls, (each) => each.cell === String(args.cell_id));
  if (cell) return yield* readCellOutput(session, cell, parts);

  const text = parts.join('');
  if (call.name === 'write_stdin') return yield* readPoll(session, args.session_id, parseResult(text));
  const command = commandLine(args.cmd ?? args.command);
  const identity = callIdentity(session, call.id, at, isShellTool(call.name) ? command : '');
  if (!isShellTool(call.name))
    return yield* readToolResult(session, identity, call.name, tryParse(call.input) ?? call.input, text);
  const [program, patch] = strings(args.command);
  if (program === 'apply_patch') return yield* readToolResult(session, identity, program, patch, text);
  if (!command || REFUSED.test(text)) return;
  const result = parseResult(text);
  yield* readResult(session, { ...identity, command, cwd: resolveWorkdir(session, args), output: '' }, result);
  if (command.includes('*** Begin Patch') && result.output.startsWith('Success. Updated the following files'))
    yield* readToolResult(session, { ...identity, id: recordId(identity.id, 'edit') }, 'apply_patch', command, text);
}

function listOutputParts(output: unknown): string[] {
  const text = str(output) ?? str(obj(output).content);
  return text === undefined ? strings(objects(output).map((part) => part.text)) : [text];
}
