import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { obj, objects, str, tryParse } from '../../core/json.js';
import type { HostEnvironment } from '../host.js';
import { readSettings } from '../side-files.js';
import { tryDatabase } from './connection.js';
import { configFolder, listDatabases, stateFolder } from './files.js';
import { readLastPrompt } from './tables-v1.js';

/** Where several exist, the first wins. */
export const CONFIG_NAMES = ['opencode.jsonc', 'opencode.json', 'config.json'];
/** OpenCode's own interface replaces a model that it does not have. */
const NO_MODEL = 'memoryctl/none';

/**
 * The `provider/model` that a new session would get. A session goes on with the model of its last message, and
 * `opencode run` fails if the user does not have that one.
 */
export function defaultModel(home: string, around: HostEnvironment): string {
  return readConfiguredModel(around) ?? readLastUsedModel(home, around) ?? NO_MODEL;
}

function readConfiguredModel({ env, cwd }: HostEnvironment): string | undefined {
  const folders = [...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : []), ...projectFolders(cwd)];
  const files = [
    ...folders.flatMap((folder) => CONFIG_NAMES.slice(0, 2).map((name) => path.join(folder, name))),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...CONFIG_NAMES.map((name) => path.join(configFolder(env), name)),
  ];
  return [env.OPENCODE_CONFIG_CONTENT, ...files.map(readSettings)]
    .map((text) => (text ? str(obj(parse(text)).model) : undefined))
    .map((model) => model?.replace(/\{env:(\w+)\}/g, (_, name: string) => env[name] ?? ''))
    .find((model) => model?.includes('/'));
}

/** From the working directory up to the root of its repository. */
function projectFolders(folder: string): string[] {
  const isRoot = path.dirname(folder) === folder || fs.existsSync(path.join(folder, '.git'));
  return [path.join(folder, '.opencode'), folder, ...(isRoot ? [] : projectFolders(path.dirname(folder)))];
}

function readLastUsedModel(home: string, { env }: HostEnvironment): string | undefined {
  const [chosen] = objects(obj(tryParse(readSettings(path.join(stateFolder(env), 'model.json')))).recent);
  const { providerID, modelID } = chosen ?? obj(tryDatabase(listDatabases(home, env).at(-1), readLastPrompt)?.model);
  return typeof providerID === 'string' && typeof modelID === 'string' ? `${providerID}/${modelID}` : undefined;
}
