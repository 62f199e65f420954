import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, tryParse, type Json } from '../../core/json.js';
import { MAX_OPEN_CALLS, pushBounded, takeFirst, type Events } from '../lines.js';
import { findCellCalls, type CellCall } from './cell-calls.js';
import {
  commandLine,
  isShellTool,
  jsonResult,
  parseResult,
  readPoll,
  readResult,
  resolveWorkdir,
  tryParseResult,
  type Result,
} from './commands.js';
import { callIdentity, type Call, type EventKind, type Session } from './session.js';
import { readToolResult } from './tools.js';

/** The user or a policy kept the command from running. */
const REFUSED =
  /^(?:exec command )?rejected\b|^exec_command failed for `[^]*?`: (?:CreateProcess \{ message: ")?Rejected\(/;
const CELL_HEADER = /^Script (\w+)(?: with cell ID (\S+))?[^\n]*\nWall time[^\n]*\nOutput:\n?/;

/** Notes a tool call, to be paired with its output by `call_id`. */
export function readCall(session: Session, item: Json, at: number | null): void {
  const id = str(item.call_id) ?? str(item.id);
  if (id === undefined) return;
  const local = item.type === 'local_shell_call';
  const namespace = /^(?:mcp__|web$)/.test(str(item.namespace) ?? '') ? `${str(item.namespace)}__` : '';
  const name = local ? 'shell' : namespace + (str(item.name) ?? '');
  const input = str(item.arguments) ?? str(item.input) ?? JSON.stringify(item.arguments ?? item.action ?? {});
  pushBounded(session.calls, MAX_OPEN_CALLS, { id, name, input, at });
}

export function* readCallOutput(session: Session, item: Json, at: number | null): Events {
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

/** Reads a code cell. Its commands come from their events where there are any, and else from its script. */
function* readCellOutput(session: Session, call: Call, parts: string[]): Events {
  const [header = '', status, cell] = CELL_HEADER.exec(parts[0] ?? '') ?? [];
  const own = parts.map((part, index) => (index === 0 ? part.slice(header.length) : part));
  const printed = [...(call.printed ?? []), ...own.filter((part, index) => index > 0 || part)];
  if (cell !== undefined) {
    session.calls.push({ ...call, cell, printed });
    return;
  }
  const hasEvents = (name: string): boolean => {
    const kind = findEventKind(name);
    return kind !== undefined && (call.covered?.[kind] === true || (session.paginated && session.sawCommandEvent));
  };
  // Parsing is slow, so skip it if every tool that the cell calls has events of its own.
  if ([...call.input.matchAll(/\btools\.(\w+)/g)].every(([, name = '']) => hasEvents(name))) return;

  const calls = findCellCalls(call.input).filter((each) => !hasEvents(each.name));
  const shells = calls.filter((each) => findEventKind(each.name) === 'command');
  const results = pairResults(shells, printed, /\.output\b/.test(call.input) && !call.input.includes('exit_code'));
  const base = callIdentity(session, call.id, call.at, call.input);
  for (const [index, each] of calls.entries()) {
    const identity = { ...base, id: recordId(base.id, each.name, index) };
    const result = results[shells.indexOf(each)];
    const args = obj(each.input);
    const command = commandLine(args.cmd ?? args.command);
    if (!result) {
      if (status !== 'failed') yield* readToolResult(session, identity, each.name, each.input, printed.join('\n'));
    } else if (each.name === 'write_stdin') yield* readPoll(session, args.session_id, result);
    else if (command) {
      // In a paginated file, a command that has no event yet and shows no exit code may still get its event.
      const open = session.paginated && result.exitCode === null;
      const pending = { ...identity, command, cwd: resolveWorkdir(session, args), output: '' };
      yield* readResult(session, pending, result, open);
    }
  }
}

function findEventKind(tool: string): EventKind | undefined {
  if (isShellTool(tool) || tool === 'write_stdin') return 'command';
  if (tool === 'apply_patch') return 'edit';
  return tool.startsWith('mcp__') ? 'mcp' : undefined;
}

/**
 * Gives each command one result. A script can print anything, so exit codes are used only if results and commands pair
 * one to one. If it prints only `.output` (`bare`), what looks like a status is just part of the output.
 */
function pairResults(shells: CellCall[], printed: string[], bare: boolean): Result[] {
  const known = bare ? [] : printed.flatMap(parseResults);
  if (known.length === shells.length) return known;
  if (printed.length !== shells.length) return shells.map(() => ({ exitCode: null, output: printed.join('\n') }));
  return printed.map((output) => (bare ? undefined : tryParseResult(output)) ?? { exitCode: null, output });
}

function parseResults(part: string): Result[] {
  const list = part.startsWith('[') ? tryParse(part) : undefined;
  const results = Array.isArray(list) ? list.map(jsonResult) : [tryParseResult(part)];
  return results.filter((each) => each !== undefined);
}
