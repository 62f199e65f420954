import path from 'node:path';
import { obj, strings, type Json } from '../../core/json.js';
import { userHome } from '../../io/files.js';
import { writeArguments, writePosixCommand } from '../hook-command.js';
import {
  hookSetting,
  mcpSetting,
  skillSetting,
  PLUGIN_ID,
  SERVER_NAME,
  READ_ONLY_TOOLS,
  type HostSetup,
  type Obstacle,
  type Setting,
  type InstallTarget,
} from '../setup.js';

const EVENTS = [
  'PreCompact',
  'SessionStart',
  'SubagentStart',
  // These are the first to see a new summary. The last two also follow commands, of Bash and of PowerShell.
  'UserPromptSubmit',
  'PostToolUse',
  'PostToolUseFailure',
  // These import the thread.
  'Stop',
  'SessionEnd',
];

export const claudeSetup: HostSetup = {
  variables: ['CLAUDE_CONFIG_DIR'],
  projectSettings: ['.claude', '.mcp.json'],
  replacesOutput: true,
  plainJson: true,
  settings,
  afterwards: 'Start a new Claude Code session to load it.',
  obstacles,
  plugin: {
    uninstall: `claude plugin uninstall ${PLUGIN_ID}`,
    isEnabled: (target, read) => obj(read(settingsFile(target)).enabledPlugins)[PLUGIN_ID] === true,
  },
};

function settings(target: InstallTarget): Setting[] {
  const file = settingsFile(target);
  // .claude.json is next to the default home, but inside a home that CLAUDE_CONFIG_DIR sets.
  const stateFile = path.join(target.env.CLAUDE_CONFIG_DIR ? target.home : userHome(target.env), '.claude.json');
  const allow = (tool: string): Setting => ({
    piece: 'permissions',
    file,
    kind: 'item',
    path: ['permissions', 'allow'],
    value: `mcp__${SERVER_NAME}__${tool}`,
  });
  // On Windows the shell varies, and `args` avoids it. Elsewhere a shell command is used, since older versions ignore
  // `args`.
  const handler =
    target.platform === 'win32'
      ? writeArguments(target.hook, target.store)
      : { command: writePosixCommand(target.hook) };
  return [
    ...EVENTS.map((event) => hookSetting(file, event, handler)),
    ...READ_ONLY_TOOLS.map(allow),
    mcpSetting(stateFile, 'mcpServers', { type: 'stdio', ...target.mcp }),
    skillSetting(target.home, target.skill),
  ];
}

function obstacles(target: InstallTarget, read: (file: string) => Json): Obstacle[] {
  const file = settingsFile(target);
  const { disableAllHooks, permissions } = read(file);
  const denial = strings(obj(permissions).deny).find((rule) =>
    /^mcp__(?:\*|memoryctl(?:__\*|__ctx_search)?)$/.test(rule),
  );
  const found: Obstacle[] = [];
  if (disableAllHooks === true) found.push({ piece: 'hooks', problem: `disableAllHooks is set in ${file}.` });
  if (denial) found.push({ piece: 'mcp', problem: `${file} denies ${denial}.` });
  return found;
}

function settingsFile({ home }: InstallTarget): string {
  return path.join(home, 'settings.json');
}
