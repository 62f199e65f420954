import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, tryParse } from '../../core/json.js';
import { callsInCell, type CellCall } from './cell-calls.js';
import { commandLine, isShellTool, readPoll, readResult, resolveWorkdir } from './commands.js';
import { jsonResult, tryParseResult, type Result } from './results.js';
import { callIdentity, type Call, type EventKind, type Session } from './session.js';
import { readToolResult } from './tools.js';

const CELL_HEADER = /^Script (\w+)(?: with cell ID (\S+))?[^\n]*\nWall time[^\n]*\nOutput:\n?/;

/** Reads a code cell. Its commands come from their events where there are any, and else from its script. */
export function* readCellOutput(session: Session, call: Call, parts: string[]): Generator<ImportEvent, void> {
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

  const calls = callsInCell(call.input).filter((each) => !hasEvents(each.name));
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
      yield* readResult(
        session,
        { ...identity, command, cwd: resolveWorkdir(session, args), output: '' },
        result,
        open,
      );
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
