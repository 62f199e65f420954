import path from 'node:path';
import { obj, strings, type Json } from '../../core/json.js';
import { writePosixCommand, writeWindowsCommand } from '../hook-command.js';
import { HOOK_TIMEOUT_SECONDS, HOST_PID_VARIABLE } from '../hook-format.js';
import {
  hookSetting,
  mcpSetting,
  SERVER_NAME,
  type HostSetup,
  type InstallTarget,
  type Obstacle,
  type Setting,
} from '../setup.js';
import { EVENTS } from './runtime.js';

export const geminiSetup: HostSetup = {
  variables: ['GEMINI_CLI_HOME'],
  projectSettings: ['.gemini'],
  settings,
  afterwards: 'Start Gemini CLI again to load it. It starts hooks and MCP servers only in a folder that you trust.',
  obstacles,
  plugin: {
    uninstall: `gemini extensions uninstall ${SERVER_NAME}`,
    isEnabled: ({ home }, read) =>
      read(path.join(home, 'extensions', SERVER_NAME, '.gemini-extension-install.json')).source !== undefined,
  },
};

function settings(target: InstallTarget): Setting[] {
  const file = settingsFile(target);
  // Gemini CLI blocks the prompt or the tool if a hook exits with 127, as bash does for a Node that is gone.
  const command =
    target.platform === 'win32'
      ? writeWindowsCommand(target.hook, target.store)
      : `${HOST_PID_VARIABLE}=$PPID ${writePosixCommand(target.hook, { alwaysSucceeds: true })}`;
  const handler = { name: SERVER_NAME, command, timeout: HOOK_TIMEOUT_SECONDS * 1000 };
  return [
    ...Object.keys(EVENTS).map((event) => hookSetting(file, event, handler)),
    mcpSetting(file, 'mcpServers', { ...target.mcp }),
  ];
}

function obstacles(target: InstallTarget, read: (file: string) => Json): Obstacle[] {
  const file = settingsFile(target);
  const { enabled, disabled } = obj(read(file).hooksConfig);
  const [allowed, excluded] = [strings(obj(read(file).mcp).allowed), strings(obj(read(file).mcp).excluded)];
  const found: Obstacle[] = [];
  if (enabled === false || strings(disabled).includes(SERVER_NAME))
    found.push({ piece: 'hooks', problem: `hooksConfig in ${file} turns them off.` });
  if (excluded.includes(SERVER_NAME) || (allowed.length > 0 && !allowed.includes(SERVER_NAME)))
    found.push({ piece: 'mcp', problem: `mcp.allowed or mcp.excluded in ${file} leaves it out.` });
  return found;
}

function settingsFile({ home }: InstallTarget): string {
  return path.join(home, 'settings.json');
}
