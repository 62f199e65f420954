/** How a hook's command line is written in a host's settings, and how it is recognised and read back. */
import { parse } from 'shell-quote';
import { str, strings, type Json } from '../core/json.js';
import type { Environment } from '../io/files.js';

/** What to start. A variable that is undefined is left out. */
export interface Launch {
  command: string;
  args: string[];
  env: Environment;
}

const MARK = 'memoryctl';
/** Where no shell can set a variable, it is an argument. The store's is always there, and marks the hook as ours. */
const STORE_FLAG = '--env=MEMORYCTL_HOME=';
const THROUGH_CMD = 'cmd /d /c call ';

export function writePosixCommand({ command, args, env }: Launch): string {
  // Always in single quotes, the one form that reads back as it was written.
  const word = (text: string): string => (/^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const assignments = Object.entries(env).flatMap(([name, value]) => (value ? `${name}=${word(value)}` : []));
  const line = [...assignments, ...[command, ...args].map(word)].join(' ');
  // The name is how a later setup finds the hook again, wherever the program has moved by then.
  return isOurPosixCommand(line) ? line : `${line} # ${MARK}`;
}

/** For a host that starts the program with no shell. */
export function writeArguments({ command, args, env }: Launch, store: string): { command: string; args: string[] } {
  const variables = Object.entries({ ...env, MEMORYCTL_HOME: store });
  return { command, args: [...args, ...variables.flatMap(([name, value]) => (value ? `--env=${name}=${value}` : []))] };
}

/**
 * A quoted program needs `&` before it in PowerShell, which cmd.exe refuses, and a host may use either. Both take a
 * call through cmd.exe. A path that one of them would expand gets PowerShell's form, as that is the usual shell.
 */
export function writeWindowsCommand(launch: Launch, store: string): string {
  const { command, args } = writeArguments(launch, store);
  const words = [command, ...args];
  if (words.some((word) => /[$`%^&]|\\$/.test(word)))
    return `& ${words.map((word) => `'${word.replaceAll("'", "''")}'`).join(' ')}`;
  return THROUGH_CMD + words.map((word) => (/^[\w-]+$/.test(word) ? word : `"${word}"`)).join(' ');
}

/** A script of the user's that calls the hook among other things is theirs. */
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
  const words = readWindowsWords(handler) ?? strings(parse(str(handler.command) ?? ''));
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

function isOurPosixCommand(command: string): boolean {
  return (
    command.includes(MARK) &&
    /(?:memoryctl|cli\.cjs)["']? hook \w+(?: --[\w-]+)*(?: # memoryctl)?$/.test(command) &&
    !/\n/.test(command.replace(/\\.|'[^']*'/g, '')) &&
    parse(command.replaceAll('${', '$')).every((word) => typeof word === 'string' || 'comment' in word)
  );
}
