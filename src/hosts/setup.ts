import { parse } from 'shell-quote';
import { obj, objects, str, type Json } from '../core/json.js';
import type { Environment } from '../io/files.js';

/** How memoryctl is installed in a host. A host only describes its settings; `app/setup/` edits and checks the files. */
export interface HostSetup {
  /** The variables that move the host's home. A host may start its MCP servers without them. */
  variables: string[];
  /** The files and folders of a project from which the host takes commands to run. Confined code cannot write them. */
  projectSettings: string[];
  /** Whether a hook can replace what a command printed. */
  replacesOutput?: boolean;
  /** It passes over a JSON file that has a comment or a trailing comma. */
  plainJson?: boolean;
  settings(site: Site): Setting[];
  /** What the user must still do after `setup`. */
  afterwards?: string;
  /** What the user should know once our hooks are out of a file that has others. */
  afterRemoval?: string;
  /** Why the host would pass over a piece that is installed. `read` gives a parsed file, empty if there is none. */
  obstacles?(site: Site, read: (file: string) => Json): Obstacle[];
}

/** What is being installed, and where. */
export interface Site {
  /** The host's home. */
  home: string;
  env: Environment;
  /** The store's folder. */
  store: string;
  /** How to start the MCP server. A variable that is undefined is taken out of the settings. */
  mcp: { command: string; args: string[]; env: Environment };
  /** The shell command for every hook. */
  hook: string;
  /** The text of SKILL.md. */
  skill: string;
}

export type Piece = 'hooks' | 'mcp' | 'permissions' | 'skill' | 'sandbox';

/** A file is TOML if its name ends in `.toml`, else JSON, which may have comments. */
export type Setting = { piece: Piece; file: string } & (
  | { kind: 'file'; text: string }
  /** The object at `path` is ours. Keys that the user has added to it stay until it is removed. */
  | { kind: 'entry'; path: string[]; value: Json }
  /** One item of the list at `path` is ours. `theirs` gives the user's part of an item; by default, all of any other. */
  | { kind: 'item'; path: string[]; value: unknown; theirs?: (item: unknown) => unknown }
);

export interface Obstacle {
  piece: Piece;
  problem: string;
}

/** The name of the MCP server and of the skill in every host. */
export const NAME = 'memoryctl';

/** The MCP tools that change nothing. */
export const READING_TOOLS = ['ctx_search', 'ctx_brief', 'ctx_recover', 'ctx_status', 'ctx_diff'];

/** Seconds. The first hook in a long thread imports all of it. */
const HOOK_TIMEOUT = 30;

/** A hook in the layout that Claude Code and Codex share. */
export function hookSetting(file: string, event: string, command: string, matcher?: string): Setting {
  const value = { ...(matcher && { matcher }), hooks: [{ type: 'command', command, timeout: HOOK_TIMEOUT }] };
  return { piece: 'hooks', file, kind: 'item', path: ['hooks', event], value, theirs: withoutOurHooks };
}

export function hookCommand(argv: string[], env: Environment): string {
  // Always in single quotes, the one form that reads back as it was written.
  const word = (text: string): string => (/^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const assignments = Object.entries(env).flatMap(([name, value]) => (value ? `${name}=${word(value)}` : []));
  const command = [...assignments, ...argv.map(word)].join(' ');
  // The name is how a later setup finds the hook again, wherever the program has moved by then.
  return isOurHook({ command }) ? command : `${command} # ${NAME}`;
}

/** A script of the user's that calls the hook among other things is theirs. */
export function isOurHook(handler: Json): boolean {
  const command = str(handler.command) ?? '';
  return (
    command.includes(NAME) &&
    /(?:memoryctl|cli\.cjs)["']? hook \w+(?: --[\w-]+)*(?: # memoryctl)?$/.test(command) &&
    !/\n/.test(command.replace(/\\.|'[^']*'/g, '')) &&
    parse(command.replaceAll('${', '$')).every((word) => typeof word === 'string' || 'comment' in word)
  );
}

function withoutOurHooks(group: unknown): unknown {
  const handlers = objects(obj(group).hooks);
  const others = handlers.filter((handler) => !isOurHook(handler));
  if (others.length === handlers.length) return group;
  return others.length > 0 ? { ...obj(group), hooks: others } : undefined;
}
