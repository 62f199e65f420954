import path from 'node:path';
import { obj } from '../../core/json.js';
import { pluginSetting } from '../plugin-file.js';
import { mcpSetting, SERVER_NAME, type HostSetup, type InstallTarget } from '../setup.js';

const EXTENSION = 'async (pi) => (await load())?.register(pi, hook)';

export const piSetup: HostSetup = {
  variables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],
  projectSettings: ['.pi'],
  settings: (target) => [
    pluginSetting('pi', path.join(target.home, 'extensions', `${SERVER_NAME}.js`), target, EXTENSION),
    // Without `exposure`, the model could reach the tools only from a script.
    mcpSetting(mcpFile(target), 'mcpServers', { ...target.mcp, exposure: 'direct' }),
  ],
  afterwards: 'Start pi again, or type /reload, to load it. Version 0.73.1 has no MCP client.',
  obstacles: (target, read) => {
    const off = obj(obj(read(mcpFile(target)).mcpServers)[SERVER_NAME]).enabled === false;
    return off ? [{ piece: 'mcp', problem: `${mcpFile(target)} has it disabled.` }] : [];
  },
};

function mcpFile({ home }: InstallTarget): string {
  return path.join(home, 'mcp.json');
}
