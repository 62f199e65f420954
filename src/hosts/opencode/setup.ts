import fs from 'node:fs';
import path from 'node:path';
import { obj } from '../../core/json.js';
import { pluginSetting } from '../plugin-file.js';
import { mcpSetting, SERVER_NAME, type HostSetup, type InstallTarget } from '../setup.js';
import { readSettings } from '../side-files.js';
import { configFolder, isVersion2 } from './files.js';
import { CONFIG_NAMES } from './model.js';
import { listOfflineSettings } from './package-install.js';

const V1_ONLY_CONFIG = 'config.json';
const PLUGIN = `{
  id: '${SERVER_NAME}',
  server: async (input) => (await load())?.server(input, hook) ?? {},
  setup: async (api) => (await load())?.setup(api, hook),
}`;

/** Both versions take the plugin and the server in these shapes. */
export const opencodeSetup: HostSetup = {
  variables: ['XDG_DATA_HOME', 'OPENCODE_DB'],
  projectSettings: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  settings: (target) => {
    const { command, args, env } = target.mcp;
    const value = { type: 'local', command: [command, ...args], environment: env };
    const plugin = path.join(configFolder(target.env), 'plugins', `${SERVER_NAME}.js`);
    return [
      pluginSetting('opencode', plugin, target, PLUGIN),
      mcpSetting(configFile(target), 'mcp', value),
      ...listOfflineSettings(target.env),
    ];
  },
  afterwards: 'Start OpenCode again to load it.',
  obstacles: (target, read) => {
    const file = configFile(target);
    const servers = obj(read(file).mcp);
    const isOff =
      obj(servers[SERVER_NAME]).enabled === false || obj(obj(servers.servers)[SERVER_NAME]).disabled === true;
    if (isOff) return [{ piece: 'mcp', problem: `${file} has it disabled.` }];
    if (path.basename(file) !== V1_ONLY_CONFIG || !isVersion2(target.env)) return [];
    return [{ piece: 'mcp', problem: `OpenCode 2 does not read ${file}. Rename it to opencode.json.` }];
  },
};

/** The file that has the entry already comes first, so that it can be removed again. */
function configFile({ env }: InstallTarget): string {
  const files = CONFIG_NAMES.map((name) => path.join(configFolder(env), name));
  const ours = files.find((file) => readSettings(file)?.includes(`"${SERVER_NAME}"`));
  const existing = files.find((file) => path.basename(file) !== V1_ONLY_CONFIG && fs.existsSync(file));
  return ours ?? existing ?? path.join(configFolder(env), 'opencode.json');
}
