// The plugins' files are made from what `setup` installs. To rewrite them: npx vitest run -u plugin-files
import path from 'node:path';
import prettier from 'prettier';
import { expect, test } from 'vitest';
import packageJson from '../../package.json' with { type: 'json' };
import { HOST_PID_VARIABLE } from '../../src/hosts/hook-format.js';
import { HOSTS, requireHost } from '../../src/hosts/index.js';
import { SKILL, SKILL_MARK } from '../../src/setup/skill.js';

const ROOT = path.join(import.meta.dirname, '../..');
const { name, version, description, license } = packageJson;
const author = { name };
const PASSED_ON = [
  ...['MEMORYCTL_HOME', 'MEMORYCTL_MODELS', 'MEMORYCTL_EMBED', 'XDG_DATA_HOME'],
  ...HOSTS.flatMap(({ setup }) => setup?.variables ?? []),
];

function settingsOf(host, piece) {
  const launch = { command: 'memoryctl', args: [], env: {} };
  const target = { home: '/', env: { HOME: '/' }, store: '/', mcp: launch, hook: launch, platform: 'linux', skill: '' };
  return requireHost(host)
    .setup.settings(target)
    .filter((setting) => setting.piece === piece);
}

/** Every shell that the hosts use reads this command alike. */
function hooksOf(host, launcher, rest = '') {
  const command = `node "${launcher}" hook ${host} --plugin${rest}`;
  const hooks = {};
  for (const { path: place, value } of settingsOf(host, 'hooks').filter((each) => each.kind === 'item')) {
    hooks[place[1]] ??= [];
    hooks[place[1]].push({ ...value, hooks: value.hooks.map((handler) => ({ ...handler, command })) });
  }
  return { hooks };
}

const LAUNCHER = '${CLAUDE_PLUGIN_ROOT}/launch.cjs';
const GEMINI_LAUNCHER = '${extensionPath}/plugin/launch.cjs';
const FILES = {
  '.claude-plugin/marketplace.json': {
    name,
    description,
    owner: author,
    plugins: [{ name, description, source: './plugin' }],
  },
  'plugin/.claude-plugin/plugin.json': {
    ...{ name, version, description, author, license },
    hooks: './claude-hooks.json',
    mcpServers: { [name]: { command: 'node', args: [LAUNCHER, 'mcp', '--plugin', 'claude'], alwaysLoad: true } },
  },
  'plugin/claude-hooks.json': hooksOf('claude', LAUNCHER),

  '.agents/plugins/marketplace.json': { name, plugins: [{ name, source: { source: 'local', path: './plugin' } }] },
  'plugin/.codex-plugin/plugin.json': {
    ...{ name, version, description, license },
    skills: './skills/',
    hooks: './codex-hooks.json',
    mcpServers: './codex-mcp.json',
  },
  'plugin/codex-hooks.json': hooksOf('codex', LAUNCHER),
  // Codex does not fill in the plugin's folder here, and passes on only the variables that are named.
  'plugin/codex-mcp.json': {
    mcpServers: {
      [name]: {
        ...settingsOf('codex', 'mcp')[0].value,
        args: ['mcp'],
        env: undefined,
        env_vars: [...new Set(PASSED_ON)],
      },
    },
  },

  // Gemini CLI looks for these two at the root of a repository.
  'gemini-extension.json': {
    ...{ name, version, description },
    mcpServers: { [name]: { command: 'node', args: [GEMINI_LAUNCHER, 'mcp'] } },
  },
  // It blocks the prompt if a hook exits with 127, as bash does where there is no Node.
  'hooks/hooks.json': hooksOf('gemini', GEMINI_LAUNCHER, ` --env=${HOST_PID_VARIABLE}=$PPID; exit 0`),

  'plugin/skills/memoryctl/SKILL.md': SKILL.replace(`${SKILL_MARK}\n\n`, ''),
};

test.each(Object.keys(FILES))('%s agrees with setup', async (file) => {
  const filepath = path.join(ROOT, file);
  const text = typeof FILES[file] === 'string' ? FILES[file] : JSON.stringify(FILES[file]);
  const options = { ...(await prettier.resolveConfig(filepath)), filepath };
  await expect(await prettier.format(text, options)).toMatchFileSnapshot(filepath);
});
