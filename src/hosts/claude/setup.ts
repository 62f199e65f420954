import path from 'node:path';
import { obj, strings, type Json } from '../../core/json.js';
import { userHome } from '../../io/files.js';
import { writeArguments, writePosixCommand } from '../hook-command.js';
import {
  hookSetting,
  mcpSetting,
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
};

function settings(site: InstallTarget): Setting[] {
  const file = settingsFile(site);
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
    site.platform === 'win32' ? writeArguments(site.hook, site.store) : { command: writePosixCommand(site.hook) };
  return [
    ...EVENTS.map((event) => hookSetting(file, event, handler)),
    ...READ_ONLY_TOOLS.map(allow),
    mcpSetting(stateFile(site), 'mcpServers', { type: 'stdio', ...site.mcp }),
    { piece: 'skill', file: path.join(site.home, 'skills', SERVER_NAME, 'SKILL.md'), kind: 'file', text: site.skill },
  ];
}

function obstacles(site: InstallTarget, read: (file: string) => Json): Obstacle[] {
  const file = settingsFile(site);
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

/** .claude.json is next to the default home, but inside a home that CLAUDE_CONFIG_DIR sets. */
function stateFile({ home, env }: InstallTarget): string {
  return path.join(env.CLAUDE_CONFIG_DIR ? home : userHome(env), '.claude.json');
}
