import path from 'node:path';
import stringify from 'fast-json-stable-stringify';
import { sha256 } from '../../core/ids.js';
import { obj, objects, str, type Json } from '../../core/json.js';
import { isWithin, realPath, expandHome } from '../../io/files.js';
import { isOurHook, writePosixCommand, writeWindowsCommand } from '../hook-command.js';
import {
  hookSetting,
  mcpSetting,
  skillSetting,
  PLUGIN_ID,
  SERVER_NAME,
  type HostSetup,
  type Obstacle,
  type Setting,
  type InstallTarget,
} from '../setup.js';

const TRUST = 'Start codex, type /hooks, and trust the hooks of memoryctl.';
/**
 * Codex ends a call after a minute by default. A first search imports and downloads, and the tools that execute keep to
 * their own timeouts, of up to an hour for each of a batch's 40 commands.
 */
const TOOL_TIMEOUT_SECONDS = { reading: 600, executing: 150_000 };

export const codexSetup: HostSetup = {
  variables: ['CODEX_HOME'],
  projectSettings: ['.codex', '.agents'],
  plainJson: true,
  settings,
  afterRemoval: 'Codex trusts a hook by its place in the file. If yours have moved up, trust them again with /hooks.',
  obstacles,
  plugin: {
    uninstall: `codex plugin remove ${PLUGIN_ID}`,
    isEnabled: ({ home }, read) => obj(obj(read(settingsFiles(home)[1]).plugins)[PLUGIN_ID]).enabled === true,
    obstacles: pluginObstacles,
  },
};

function settings({ home, store, mcp, hook, skill, platform }: InstallTarget): Setting[] {
  const [hooks, config] = settingsFiles(home);
  const command = platform === 'win32' ? writeWindowsCommand(hook, store) : writePosixCommand(hook);
  const handler = { command, ...(platform === 'win32' && { commandWindows: command }) };
  const server = {
    ...mcp,
    tool_timeout_sec: TOOL_TIMEOUT_SECONDS[mcp.args.includes('--allow-exec') ? 'executing' : 'reading'],
  };
  return [
    hookSetting(hooks, 'SessionStart', handler, 'startup|clear|compact|resume'),
    hookSetting(hooks, 'SubagentStart', handler),
    hookSetting(hooks, 'PostToolUse', handler, 'Bash'),
    hookSetting(hooks, 'Stop', handler),
    hookSetting(hooks, 'SessionEnd', handler),
    mcpSetting(config, 'mcp_servers', server),
    { piece: 'sandbox', file: config, kind: 'item', path: ['sandbox_workspace_write', 'writable_roots'], value: store },
    skillSetting(home, skill),
  ];
}

function obstacles(target: InstallTarget, read: (file: string) => Json): Obstacle[] {
  const [hooksFile, configFile] = settingsFiles(target.home);
  const config = read(configFile);
  const features = obj(config.features);
  const states = obj(obj(config.hooks).state);
  const ours = ourHooks(read(hooksFile)).map(({ place, hash }) => ({
    hash,
    state: obj(states[`${hooksFile}:${place}`] ?? states[`${realPath(hooksFile)}:${place}`]),
  }));
  const found: Obstacle[] = [];
  if ((features.hooks ?? features.codex_hooks) === false)
    found.push({ piece: 'hooks', problem: `Hooks are turned off under [features] in ${configFile}.` });
  if (ours.some(({ state }) => state.enabled === false))
    found.push({ piece: 'hooks', problem: 'A hook is turned off.', fix: 'Start codex, type /hooks, and turn it on.' });
  if (ours.some(({ state, hash }) => state.trusted_hash !== hash))
    found.push({
      piece: 'hooks',
      problem: 'Codex silently skips a new or changed hook until it is trusted.',
      fix: TRUST,
    });
  if (obj(obj(config.mcp_servers)[SERVER_NAME]).enabled === false)
    found.push({ piece: 'mcp', problem: `The server has enabled = false in ${configFile}.` });
  return [...found, ...profileObstacles(target, config, configFile)];
}

/** Trust in a plugin's hook covers all its files, by a hash that only Codex computes. So stale trust is not detected. */
function pluginObstacles({ home }: InstallTarget, read: (file: string) => Json): Obstacle[] {
  const states = Object.entries(obj(obj(read(settingsFiles(home)[1]).hooks).state));
  if (states.some(([key, state]) => key.startsWith(`${PLUGIN_ID}:`) && obj(state).trusted_hash)) return [];
  return [{ piece: 'hooks', problem: "Codex silently skips a plugin's hooks until they are trusted.", fix: TRUST }];
}

/** A permission profile overrides the writable roots unless `sandbox_mode` is set. Setup never edits a profile. */
function profileObstacles({ store, env }: InstallTarget, config: Json, file: string): Obstacle[] {
  const name = str(config.default_permissions);
  if (!name || config.sandbox_mode !== undefined || name === ':read-only' || name === ':danger-full-access') return [];
  const profileOf = (each: string): Json => obj(obj(config.permissions)[each]);
  const inherited = new Set([name]);
  for (const each of inherited) inherited.add(str(profileOf(each).extends) ?? name);
  const rules = [...inherited].flatMap((each) => Object.entries(obj(profileOf(each).filesystem)));
  const writable = rules.filter(([, access]) => access === 'write').map(([folder]) => expandHome(folder, env));
  if (writable.some((folder) => folder === ':root' || isWithin(folder, store))) return [];
  const rule = `${JSON.stringify(store)} = "write"`;
  const fix = name.startsWith(':')
    ? `set default_permissions = "mine", and add [permissions.mine] with extends = "${name}" and filesystem = { ${rule} }`
    : `add ${rule} under [permissions.${name}.filesystem]`;
  const problem = `The permission profile ${name} keeps the store read-only.`;
  return [{ piece: 'sandbox', problem, fix: `In ${file}, ${fix}.` }];
}

/** Codex stores trust in a hook under its position in the file, with a hash of its settings including defaults. */
function ourHooks(file: Json): { place: string; hash: string }[] {
  return Object.entries(obj(file.hooks)).flatMap(([event, groups]) => {
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return objects(groups).flatMap(({ matcher, hooks }, group) =>
      objects(hooks).flatMap((handler, index) => {
        // It hashes the command that it would run, and in our hooks `commandWindows` equals `command`.
        const settings = { async: false, timeout: 600, ...handler, commandWindows: undefined };
        const identity = { event_name: name, matcher, hooks: [settings] };
        return isOurHook(handler)
          ? { place: `${name}:${group}:${index}`, hash: `sha256:${sha256(stringify(identity))}` }
          : [];
      }),
    );
  });
}

function settingsFiles(home: string): [hooks: string, config: string] {
  return [path.join(home, 'hooks.json'), path.join(home, 'config.toml')];
}
