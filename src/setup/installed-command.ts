import { isObject, obj, objects, strings, type Json } from '../core/json.js';
import { isOurHook, readHook } from '../hosts/hook-command.js';
import { readPluginHandler } from '../hosts/plugin-file.js';

/** Our handler in a group of hooks, or in the text of a plugin's file. */
export function findHandler(group: unknown): Json | undefined {
  if (typeof group === 'string') return readPluginHandler(group);
  return objects(obj(group).hooks).find(isOurHook);
}

/** The command line of an installed hook or server, and the store that it is pinned to. */
export function readInstalledCommand(current: unknown): { words: string[]; store?: string } {
  const handler = findHandler(current);
  if (handler) return readHook(handler);
  const { command, args } = obj(current);
  return { words: strings([command, args].flat()), store: readServerVariables(current).MEMORYCTL_HOME };
}

/** Hosts keep a server's variables under different keys. */
export function readServerVariables(current: unknown): Record<string, string | undefined> {
  const entries = Object.values(obj(current))
    .filter(isObject)
    .flatMap((each) => Object.entries(each));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}
