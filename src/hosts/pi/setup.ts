import path from 'node:path';
import { obj } from '../../core/json.js';
import { mcpSetting, SERVER_NAME, type HostSetup, type InstallTarget } from '../setup.js';

export const piSetup: HostSetup = {
  variables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],
  projectSettings: ['.pi'],
  settings: (site) => [
    // Without `exposure`, the model could reach the tools only from a script.
    mcpSetting(mcpFile(site), 'mcpServers', { ...site.mcp, exposure: 'direct' }),
  ],
  afterwards: 'Start pi again, or type /reload, to load it. Version 0.73.1 has no MCP client.',
  obstacles: (site, read) => {
    const off = obj(obj(read(mcpFile(site)).mcpServers)[SERVER_NAME]).enabled === false;
    return off ? [{ piece: 'mcp', problem: `${mcpFile(site)} has it disabled.` }] : [];
  },
};

function mcpFile({ home }: InstallTarget): string {
  return path.join(home, 'mcp.json');
}
