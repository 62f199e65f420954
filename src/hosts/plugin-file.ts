/**
 * The file that `setup` writes for a host that loads JavaScript instead of running hook commands. It only loads the
 * host's `plugin.ts` from the installed memoryctl, so an upgrade needs no new setup, and an uninstall does no harm.
 */
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { isObject, tryParse, type Json } from '../core/json.js';
import { writeArguments } from './hook-command.js';
import { FILE_MARK, type InstallTarget, type Setting } from './setup.js';

const HOOK_LINE = /^const hook = (.*);$/m;

/** `exported` is the source of the default export. It can use `hook`, and `load()`, which gives undefined on failure. */
export function pluginSetting(host: string, file: string, { hook, store }: InstallTarget, exported: string): Setting {
  const [cli = ''] = hook.args;
  const plugin = pathToFileURL(path.join(path.dirname(cli), `${host}-plugin.js`));
  const text = `// ${FILE_MARK}
const hook = ${JSON.stringify(writeArguments(hook, store))};
const load = () => import(${JSON.stringify(plugin)}).catch(() => undefined);

export default ${exported};
`;
  return { piece: 'hooks', file, kind: 'file', text };
}

/** The hook that such a file starts, in the shape of a handler in a host's settings. */
export function readPluginHandler(text: string): Json | undefined {
  const handler = tryParse(HOOK_LINE.exec(text)?.[1]);
  return isObject(handler) ? handler : undefined;
}
