import path from 'node:path';
import { strings, type Json } from '../../core/json.js';
import { writePosixCommand, writeWindowsCommand } from '../hook-command.js';
import {
  hookSetting,
  mcpSetting,
  SERVER_NAME,
  skillSetting,
  type HostSetup,
  type InstallTarget,
  type Obstacle,
  type Setting,
} from '../setup.js';
import { EVENTS } from './runtime.js';

export const copilotSetup: HostSetup = {
  variables: ['COPILOT_HOME'],
  projectSettings: ['.github', '.mcp.json'],
  settings,
  afterwards: 'Start Copilot CLI again to load it.',
  obstacles,
};

function settings({ home, hook, mcp, store, platform, skill }: InstallTarget): Setting[] {
  const command = platform === 'win32' ? writeWindowsCommand(hook, store) : writePosixCommand(hook);
  const hooks = path.join(home, 'hooks', `${SERVER_NAME}.json`);
  return [
    ...Object.keys(EVENTS).map((event) => hookSetting(hooks, event, { command })),
    mcpSetting(path.join(home, 'mcp-config.json'), 'mcpServers', { type: 'local', ...mcp, tools: ['*'] }),
    skillSetting(home, skill),
  ];
}

function obstacles({ home }: InstallTarget, read: (file: string) => Json): Obstacle[] {
  const file = path.join(home, 'settings.json');
  const { disableAllHooks, disabledMcpServers } = read(file);
  const found: Obstacle[] = [];
  if (disableAllHooks === true) found.push({ piece: 'hooks', problem: `disableAllHooks is set in ${file}.` });
  if (strings(disabledMcpServers).includes(SERVER_NAME))
    found.push({ piece: 'mcp', problem: `disabledMcpServers in ${file} names it.` });
  return found;
}
