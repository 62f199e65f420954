import path from 'node:path';
import { obj, strings } from '../../core/json.js';
import { NAME, type HostSetup, type Site } from '../setup.js';

export const geminiSetup: HostSetup = {
  variables: ['GEMINI_CLI_HOME'],
  projectSettings: ['.gemini'],
  settings: (site) => [
    { piece: 'mcp', file: settingsFile(site), kind: 'entry', path: ['mcpServers', NAME], value: { ...site.mcp } },
  ],
  afterwards: 'Start Gemini CLI again to load it. It starts MCP servers only in a folder that you trust.',
  obstacles: (site, read) => {
    const { allowed, excluded } = obj(read(settingsFile(site)).mcp);
    const left = strings(excluded).includes(NAME) || (strings(allowed).length > 0 && !strings(allowed).includes(NAME));
    return left
      ? [{ piece: 'mcp', problem: `mcp.allowed or mcp.excluded in ${settingsFile(site)} leaves it out.` }]
      : [];
  },
};

function settingsFile({ home }: Site): string {
  return path.join(home, 'settings.json');
}
