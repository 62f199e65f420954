import path from 'node:path';
import { obj, objects, type Json } from '../core/json.js';
import type { Environment } from '../core/options.js';
import { isOurHook, type Launch } from './hook-command.js';
import { HOOK_TIMEOUT_SECONDS } from './hook-format.js';

/**
 * How memoryctl is installed in a host. A host only describes its settings; `src/setup/` edits and checks the files.
 */
export interface HostSetup {
  /** The variables that move the host's home. A host may start its MCP servers without them. */
  variables: string[];
  /** The files and folders of a project from which the host takes commands to run. Confined code cannot write them. */
  projectSettings: string[];
  /** Whether a hook can replace what a command printed. */
  replacesOutput?: boolean;
  /** The host ignores a JSON file that has a comment or a trailing comma. */
  plainJson?: boolean;
  settings(target: InstallTarget): Setting[];
  /** What the user must still do after `setup`. */
  afterwards?: string;
  /** A message to show after our hooks are removed from a file that has other hooks. */
  afterRemoval?: string;
  /** Why the host would ignore something that is installed. `read` returns a parsed file, empty if it is missing. */
  obstacles?(target: InstallTarget, read: (file: string) => Json): Obstacle[];
  plugin?: HostPlugin;
}

/** The plugin in this repository, which the host installs with its own commands. */
export interface HostPlugin {
  /** The host's command that removes it. */
  uninstall: string;
  /** Whether it is installed for the user, and turned on. */
  isEnabled(target: InstallTarget, read: (file: string) => Json): boolean;
  /** Why the host would ignore it, besides the obstacles to any setup. */
  obstacles?(target: InstallTarget, read: (file: string) => Json): Obstacle[];
}

/** What is being installed, and where. */
export interface InstallTarget {
  home: string;
  env: Environment;
  /** The store's folder. */
  store: string;
  /** How to start the MCP server. A variable that is undefined is taken out of the settings. */
  mcp: Launch;
  /** How to start every hook. */
  hook: Launch;
  platform: NodeJS.Platform;
  /** The text of SKILL.md. */
  skill: string;
}

export type SetupPart = 'hooks' | 'mcp' | 'permissions' | 'skill' | 'sandbox' | 'offline';

/** A file is TOML if its name ends in `.toml`, else JSON, which may have comments. */
export type Setting = { piece: SetupPart; file: string } & (
  | { kind: 'file'; text: string }
  /** One line is ours, and ends in `LINE_MARK`. It goes first, so that the user's own lines override it. */
  | { kind: 'line'; text: string }
  /** The object at `path` is ours. Keys that the user has added to it stay until it is removed. */
  | { kind: 'entry'; path: string[]; value: Json }
  /** One item of the list at `path` is ours. `theirs` gives the user's part of an item; by default, all of any other. */
  | { kind: 'item'; path: string[]; value: unknown; theirs?: (item: unknown) => unknown }
);

export interface Obstacle {
  piece: SetupPart;
  problem: string;
  /** What to do, unless the problem names the setting to change. */
  fix?: string;
}

/** The name of the MCP server and of the skill in every host. */
export const SERVER_NAME = 'memoryctl';
/** The plugin's name and its marketplace's. */
export const PLUGIN_ID = 'memoryctl@memoryctl';

export const READ_ONLY_TOOLS = ['ctx_search', 'ctx_brief', 'ctx_recover', 'ctx_status', 'ctx_diff', 'ctx_history'];

/** Marks a whole file as written by `setup`, so that one of the user's own is never replaced. */
export const FILE_MARK = 'Written by `memoryctl setup`, which replaces any edits.';

/** Marks our line in a file that may have others. */
export const LINE_MARK = 'Added by `memoryctl setup`.';

/** The most that Codex allows a hook at the end of a session. */
const SESSION_END_TIMEOUT_SECONDS = 3;

/** A hook in the layout of Claude Code's settings. `handler` has the keys that say what to start. */
export function hookSetting(file: string, event: string, handler: Json, matcher?: string): Setting {
  const timeout = event === 'SessionEnd' ? SESSION_END_TIMEOUT_SECONDS : HOOK_TIMEOUT_SECONDS;
  const value = {
    ...(matcher && { matcher }),
    hooks: [{ type: 'command', ...handler, timeout: handler.timeout ?? timeout }],
  };
  return { piece: 'hooks', file, kind: 'item', path: ['hooks', event], value, theirs: withoutOurHooks };
}

/** Our server's entry in the table `key` of a settings file. */
export function mcpSetting(file: string, key: string, value: Json): Setting {
  return { piece: 'mcp', file, kind: 'entry', path: [key, SERVER_NAME], value };
}

export function skillSetting(home: string, text: string): Setting {
  return { piece: 'skill', file: path.join(home, 'skills', SERVER_NAME, 'SKILL.md'), kind: 'file', text };
}

function withoutOurHooks(group: unknown): unknown {
  const handlers = objects(obj(group).hooks);
  const others = handlers.filter((handler) => !isOurHook(handler));
  if (others.length === handlers.length) return group;
  return others.length > 0 ? { ...obj(group), hooks: others } : undefined;
}
