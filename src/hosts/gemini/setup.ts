import path from 'node:path';
import { obj, strings } from '../../core/json.js';
import { mcpSetting, SERVER_NAME, type HostSetup, type InstallTarget } from '../setup.js';

export const geminiSetup: HostSetup = {
  variables: ['GEMINI_CLI_HOME'],
  projectSettings: ['.gemini'],
  settings: (target) => [mcpSetting(settingsFile(target), 'mcpServers', { ...target.mcp })],
  afterwards: 'Start Gemini CLI again to load it. It starts MCP servers only in a folder that you trust.',
  obstacles: (target, read) => {
    const { allowed, excluded } = obj(read(settingsFile(target)).mcp);
    const left =
      strings(excluded).includes(SERVER_NAME) ||
      (strings(allowed).length > 0 && !strings(allowed).includes(SERVER_NAME));
    const problem = `mcp.allowed or mcp.excluded in ${settingsFile(target)} leaves it out.`;
    return left ? [{ piece: 'mcp', problem }] : [];
  },
  plugin: {
    uninstall: `gemini extensions uninstall ${SERVER_NAME}`,
    isEnabled: ({ home }, read) =>
      read(path.join(home, 'extensions', SERVER_NAME, '.gemini-extension-install.json')).source !== undefined,
  },
};

function settingsFile({ home }: InstallTarget): string {
  return path.join(home, 'settings.json');
}
