import fs from 'node:fs';
import path from 'node:path';
import { obj } from '../../core/json.js';
import { NAME, type HostSetup, type Site } from '../setup.js';
import { readSettings } from '../side-files.js';
import { configFolder } from './files.js';
import { CONFIG_NAMES } from './model.js';

export const opencodeSetup: HostSetup = {
  variables: ['XDG_DATA_HOME', 'OPENCODE_DB'],
  projectSettings: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  settings: (site) => {
    const { command, args, env } = site.mcp;
    const value = { type: 'local', command: [command, ...args], environment: env };
    return [{ piece: 'mcp', file: configFile(site), kind: 'entry', path: ['mcp', NAME], value }];
  },
  afterwards: 'Start OpenCode again to load it.',
  obstacles: (site, read) => {
    const file = configFile(site);
    const off = obj(obj(read(file).mcp)[NAME]).enabled === false;
    return off ? [{ piece: 'mcp', problem: `${file} has it disabled.` }] : [];
  },
};

/** OpenCode reads all of these. The one that has the entry already comes first, so that it can be removed again. */
function configFile({ env }: Site): string {
  const files = CONFIG_NAMES.map((name) => path.join(configFolder(env), name));
  const ours = files.find((file) => readSettings(file)?.includes(`"${NAME}"`));
  return ours ?? files.find((file) => fs.existsSync(file)) ?? path.join(configFolder(env), 'opencode.json');
}
