import path from 'node:path';
import { obj, strings } from '../../core/json.js';
import { mcpSetting, SERVER_NAME, type HostSetup, type InstallTarget } from '../setup.js';

export const geminiSetup: HostSetup = {
  variables: ['GEMINI_CLI_HOME'],
  projectSettings: ['.gemini'],
  settings: (site) => [mcpSetting(settingsFile(site), 'mcpServers', { ...site.mcp })],
  afterwards: 'Start Gemini CLI again to load it. It starts MCP servers only in a folder that you trust.',
  obstacles: (site, read) => {
    const { allowed, excluded } = obj(read(settingsFile(site)).mcp);
    const left =
      strings(excluded).includes(SERVER_NAME) ||
      (strings(allowed).length > 0 && !strings(allowed).includes(SERVER_NAME));
    const problem = `mcp.allowed or mcp.excluded in ${settingsFile(site)} leaves it out.`;
    return left ? [{ piece: 'mcp', problem }] : [];
  },
};

function settingsFile({ home }: InstallTarget): string {
  return path.join(home, 'settings.json');
}
