/** How a hook's command line is written in a host's settings, and how it is recognised and read back. */
import { parse } from 'shell-quote';
import { str, strings, type Json } from '../core/json.js';
import type { Environment } from '../core/options.js';

/** A program to start. Variables whose value is undefined are left out. */
export interface Launch {
  command: string;
  args: string[];
  env: Environment;
}

const MARK = 'memoryctl';
/**
 * Without a shell, variables are passed as `--env=` arguments. This one is always present, so it identifies our hook.
 */
const STORE_FLAG = '--env=MEMORYCTL_HOME=';
const OR_TRUE = / \|\| true(?=(?: # memoryctl)?$)/;
const THROUGH_CMD = 'cmd /d /c call ';

/** With `alwaysSucceeds`, the status is 0 even if the program is gone. */
export function writePosixCommand({ command, args, env }: Launch, { alwaysSucceeds = false } = {}): string {
  // Single quotes are the only quoting that `readHook` parses back unchanged.
  const word = (text: string): string => (/^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const assignments = Object.entries(env).flatMap(([name, value]) => (value ? `${name}=${word(value)}` : []));
  const line = [...assignments, ...[command, ...args].map(word)].join(' ') + (alwaysSucceeds ? ' || true' : '');
  // A later setup recognises the hook by the name "memoryctl", even if the program has moved.
  return isOurPosixCommand(line) ? line : `${line} # ${MARK}`;
}

/** For a host that starts the program with no shell. */
export function writeArguments({ command, args, env }: Launch, store: string): { command: string; args: string[] } {
  const variables = Object.entries({ ...env, MEMORYCTL_HOME: store });
  return { command, args: [...args, ...variables.flatMap(([name, value]) => (value ? `--env=${name}=${value}` : []))] };
}

/**
 * A host may use PowerShell or cmd.exe. PowerShell needs `&` before a quoted program and cmd.exe rejects it, but both
 * accept `cmd /c call`. If a path has characters that they would expand, PowerShell's form is used, as the more common
 * shell.
 */
export function writeWindowsCommand(launch: Launch, store: string): string {
  const { command, args } = writeArguments(launch, store);
  const words = [command, ...args];
  if (words.some((word) => /[$`%^&]|\\$/.test(word)))
    return `& ${words.map((word) => `'${word.replaceAll("'", "''")}'`).join(' ')}`;
  return THROUGH_CMD + words.map((word) => (/^[\w-]+$/.test(word) ? word : `"${word}"`)).join(' ');
}

/** Whether memoryctl installed this hook. A user's own script that also calls memoryctl does not count. */
export function isOurHook(handler: Json): boolean {
  const words = readWindowsWords(handler);
  if (!words) return isOurPosixCommand(str(handler.command) ?? '');
  const flags = words.slice(4);
  return (
    words[2] === 'hook' &&
    flags.some((word) => word.startsWith(STORE_FLAG)) &&
    flags.every((word) => word.startsWith('--'))
  );
}

/** The words of one of our hooks, and the store that it is pinned to. */
export function readHook(handler: Json): { words: string[]; store?: string } {
  const words = readWindowsWords(handler) ?? strings(parse((str(handler.command) ?? '').replace(OR_TRUE, '')));
  const store = words.flatMap((word) => /^(?:--env=)?MEMORYCTL_HOME=(.*)/s.exec(word)?.[1] ?? [])[0];
  return { words: words.filter((word) => !/^(?:--env=)?MEMORYCTL_\w+=/.test(word)), store };
}

function readWindowsWords({ command, args }: Json): string[] | undefined {
  const line = str(command) ?? '';
  if (Array.isArray(args)) return strings([command, ...(args as unknown[])]);
  if (line.startsWith("& '"))
    return (line.slice(2).match(/'(?:[^']|'')*'|\S+/g) ?? []).map((word) =>
      word.replace(/^'|'$/g, '').replaceAll("''", "'"),
    );
  if (!line.startsWith(THROUGH_CMD)) return undefined;
  return (line.slice(THROUGH_CMD.length).match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replaceAll('"', ''));
}

function isOurPosixCommand(line: string): boolean {
  const command = line.replace(OR_TRUE, '');
  return (
    command.includes(MARK) &&
    /(?:memoryctl|cli\.cjs)["']? hook \w+(?: --[\w-]+)*(?: # memoryctl)?$/.test(command) &&
    !/\n/.test(command.replace(/\\.|'[^']*'/g, '')) &&
    parse(command.replaceAll('${', '$')).every((word) => typeof word === 'string' || 'comment' in word)
  );
}
