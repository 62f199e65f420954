import { parse } from 'shell-quote';
import { isObject, obj, objects, str, strings } from '../../core/json.js';
import { isOurHook } from '../../hosts/setup.js';

/** The command line of an installed hook or server, and the store that it is pinned to. */
export function launchOf(held: unknown): { words: string[]; store?: string } {
  const hook = objects(obj(held).hooks).find(isOurHook);
  if (hook) {
    const words = strings(parse(str(hook.command) ?? ''));
    return { words, store: words.find((word) => word.startsWith('MEMORYCTL_HOME='))?.replace(/^\w+=/, '') };
  }
  const { command, args } = obj(held);
  const variables = Object.values(obj(held)).filter(isObject);
  return { words: strings([command, args].flat()), store: strings(variables.map((each) => each.MEMORYCTL_HOME))[0] };
}
