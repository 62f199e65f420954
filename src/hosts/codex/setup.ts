import path from 'node:path';
import stringify from 'fast-json-stable-stringify';
import { sha256 } from '../../core/ids.js';
import { obj, objects, str, type Json } from '../../core/json.js';
import { isWithin, realPath, withHome } from '../../io/files.js';
import { hookSetting, isOurHook, NAME, type HostSetup, type Obstacle, type Setting, type Site } from '../setup.js';

const TRUST = 'Start codex, type /hooks, and trust the two hooks of memoryctl.';

export const codexSetup: HostSetup = {
  variables: ['CODEX_HOME'],
  projectSettings: ['.codex', '.agents'],
  plainJson: true,
  settings,
  afterRemoval: 'Codex trusts a hook by its place in the file. If yours have moved up, trust them again with /hooks.',
  obstacles,
};

function settings({ home, store, mcp, hook, skill }: Site): Setting[] {
  const [hooks, config] = filesIn(home);
  return [
    hookSetting(hooks, 'SessionStart', hook, 'compact|resume'),
    hookSetting(hooks, 'PostToolUse', hook, 'Bash'),
    { piece: 'mcp', file: config, kind: 'entry', path: ['mcp_servers', NAME], value: mcp },
    { piece: 'sandbox', file: config, kind: 'item', path: ['sandbox_workspace_write', 'writable_roots'], value: store },
    { piece: 'skill', file: path.join(home, 'skills', NAME, 'SKILL.md'), kind: 'file', text: skill },
  ];
}

function obstacles(site: Site, read: (file: string) => Json): Obstacle[] {
  const [hooksFile, configFile] = filesIn(site.home);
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
    found.push({ piece: 'hooks', problem: 'A hook is turned off. Start codex, type /hooks, and turn it on.' });
  if (ours.some(({ state, hash }) => state.trusted_hash !== hash))
    found.push({
      piece: 'hooks',
      problem: `Codex skips a new or changed hook, without a word, until it is trusted. ${TRUST}`,
    });
  if (obj(obj(config.mcp_servers)[NAME]).enabled === false)
    found.push({ piece: 'mcp', problem: `The server has enabled = false in ${configFile}.` });
  return [...found, ...profileObstacles(site, config, configFile)];
}

/** A permission profile takes the place of the writable roots, unless `sandbox_mode` is set. It is the user's to widen. */
function profileObstacles({ store, env }: Site, config: Json, file: string): Obstacle[] {
  const name = str(config.default_permissions);
  if (!name || config.sandbox_mode !== undefined || name === ':read-only' || name === ':danger-full-access') return [];
  const profileOf = (each: string): Json => obj(obj(config.permissions)[each]);
  const inherited = new Set([name]);
  for (const each of inherited) inherited.add(str(profileOf(each).extends) ?? name);
  const rules = [...inherited].flatMap((each) => Object.entries(obj(profileOf(each).filesystem)));
  const writable = rules.filter(([, access]) => access === 'write').map(([folder]) => withHome(folder, env));
  if (writable.some((folder) => folder === ':root' || isWithin(folder, store))) return [];
  const rule = `${JSON.stringify(store)} = "write"`;
  const fix = name.startsWith(':')
    ? `set default_permissions = "mine", and add [permissions.mine] with extends = "${name}" and filesystem = { ${rule} }`
    : `add ${rule} under [permissions.${name}.filesystem]`;
  return [
    { piece: 'sandbox', problem: `The permission profile ${name} keeps the store read-only. In ${file}, ${fix}.` },
  ];
}

/** Codex trusts a hook by its place in the file, and by a hash of its settings with the defaults filled in. */
function ourHooks(file: Json): { place: string; hash: string }[] {
  return Object.entries(obj(file.hooks)).flatMap(([event, groups]) => {
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return objects(groups).flatMap(({ matcher, hooks }, group) =>
      objects(hooks).flatMap((handler, index) => {
        const identity = { event_name: name, matcher, hooks: [{ async: false, timeout: 600, ...handler }] };
        return isOurHook(handler)
          ? { place: `${name}:${group}:${index}`, hash: `sha256:${sha256(stringify(identity))}` }
          : [];
      }),
    );
  });
}

function filesIn(home: string): [hooks: string, config: string] {
  return [path.join(home, 'hooks.json'), path.join(home, 'config.toml')];
}
