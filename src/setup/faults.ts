/** Finds faults in a host's setup from its files alone. It starts no process, so it is quick enough for `status`. */
import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { obj } from '../core/json.js';
import type { Host } from '../hosts/host.js';
import type { SetupPart, Setting, InstallTarget } from '../hosts/setup.js';
import { findObstacles } from './install-target.js';
import { mapInstallations, type Installation } from './installed.js';
import { findHandler, readInstalledCommand } from './installed-command.js';
import { findStableNode } from './node-path.js';

export interface SetupFault {
  piece: SetupPart;
  /** What is `outdated` still works, but `setup` would now do better. */
  kind: 'broken' | 'outdated';
  problem: string;
  fix: string;
}

const OPTIONS = ['--allow-exec', '--allow-network', '--filter-output'];
/** The first releases installed no hooks at these events. */
const LATER_EVENTS = new Map([
  ['Stop', 'the end of a turn or session'],
  ['SessionEnd', 'the end of a turn or session'],
  ['SubagentStart', "a subagent's start"],
]);

/** One line for each host whose setup is broken or out of date. */
export function describeSetupFaults(context: Context): string[] {
  const unreadable = ({ title }: Host): string[] => [
    `The settings of ${title} cannot be read. To see why: memoryctl doctor`,
  ];
  return mapInstallations(context, describeFaults, unreadable);
}

function describeFaults(host: Host, installation: Installation): string[] {
  const faults = findFaults(host, installation);
  if (faults.length === 0) return [];
  return faults.some(({ kind }) => kind === 'broken')
    ? [`The setup of ${host.title} is not working. To see why: memoryctl doctor`]
    : [`The setup of ${host.title} is out of date. To update it: ${formatSetupCommand(host, installation)}`];
}

export function findFaults(host: Host, installation: Installation): SetupFault[] {
  const { target, files, found } = installation;
  const fix = formatSetupCommand(host, installation);
  // The first releases gave some hosts no hooks.
  const hasOnlyServer = found.every(
    ({ setting, current }) => ['mcp', 'offline'].includes(setting.piece) || current === undefined,
  );
  // Without its allow rules the host only asks first, which a user may well prefer.
  const faults = found.flatMap(({ setting, current }): SetupFault[] => {
    if (hasOnlyServer && setting.piece === 'hooks')
      return [{ kind: 'outdated', piece: 'hooks', problem: 'No hook is installed.', fix }];
    const fault = setting.piece === 'permissions' ? undefined : findFault(target, setting, current);
    return fault ? [{ ...fault, piece: setting.piece, fix }] : [];
  });
  const obstacles = host.setup ? findObstacles(host.setup, target, files) : [];
  return [
    ...new Map(faults.map((fault) => [`${fault.piece} ${fault.problem}`, fault])).values(),
    ...obstacles.map((each): SetupFault => ({ kind: 'broken', fix: 'Change that setting.', ...each })),
  ];
}

/** Each run of setup sets the options anew, so the advice repeats those in use. */
export function formatSetupCommand(host: Host, { found }: Installation): string {
  const words = found.flatMap(({ current }) => readInstalledCommand(current).words);
  return ['memoryctl setup', host.name, ...OPTIONS.filter((flag) => words.includes(flag))].join(' ');
}

function findFault(
  target: InstallTarget,
  setting: Setting,
  current: unknown,
): Pick<SetupFault, 'kind' | 'problem'> | undefined {
  const broken = (text: string) => ({ kind: 'broken', problem: `${setting.file} ${text}.` }) as const;
  const outdated = (text: string) => ({ kind: 'outdated', problem: `${setting.file} ${text}.` }) as const;
  if (setting.kind === 'file' && setting.piece === 'skill' && current !== undefined)
    return current === setting.text ? undefined : outdated('is from another version of memoryctl');
  if (setting.piece === 'sandbox')
    return current === undefined ? broken(`does not let the sandbox write to ${target.store}`) : undefined;
  if (setting.piece === 'offline' || setting.kind === 'line')
    return current === undefined ? outdated('lacks the setting for a prompt start without a network') : undefined;
  if (current === undefined) {
    if (setting.kind === 'file') return broken('is missing');
    const occasion = LATER_EVENTS.get(setting.path.at(-1) ?? '');
    if (occasion) return outdated(`has no hook at ${occasion}`);
    return broken(`has nothing for memoryctl under ${setting.path.join('.')}`);
  }
  const { words, store } = readInstalledCommand(current);
  const gone = words.find((word) => path.isAbsolute(word) && !fs.existsSync(word));
  if (gone) return broken(`starts ${gone}, which is gone`);
  if (store !== undefined && store !== target.store)
    return broken(`names the store ${store}, but this shell uses ${target.store}`);
  const [node = ''] = words;
  if (path.isAbsolute(node) && findStableNode(node, target.env) !== node)
    return outdated(`starts ${node}, which an upgrade of Node will remove`);
  const missing = findMissingKey(setting.kind === 'file' ? setting.text : setting.value, current);
  return missing === undefined ? undefined : outdated(`has no ${missing} for memoryctl`);
}

/** The user may change values, so only keys are compared. A missing key was added by a later version of setup. */
function findMissingKey(wanted: unknown, current: unknown): string | undefined {
  const present = findHandler(current) ?? obj(current);
  const isScalarOrList = (value: unknown): boolean => typeof value !== 'object' || Array.isArray(value);
  const entries = Object.entries(findHandler(wanted) ?? obj(wanted));
  return entries.find(([key, value]) => isScalarOrList(value) && present[key] === undefined)?.[0];
}
