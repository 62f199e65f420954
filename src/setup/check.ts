import type { Context } from '../context/context.js';
import { logUnanswered } from '../context/hook-answers.js';
import { readHookLog } from '../context/hook-log.js';
import { ago } from '../core/time.js';
import { count } from '../core/tokens.js';
import type { Host } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';
import type { SetupPart } from '../hosts/setup.js';
import { findFaults, formatSetupCommand } from './faults.js';
import { hasOwnPiece, mapInstallations, type Installation } from './installed.js';
import { findHandler, readInstalledCommand } from './installed-command.js';
import { findPluginObstacles, hasPlugin } from './plugin.js';
import { CannotProbeError, probeHook, probeSandbox, probeServer } from './probe.js';

/** One piece of a host's setup. It is active if it has no problem. */
export interface PieceCheck {
  host: string;
  /** `settings` stands for a file that cannot be read, and `hook log` for what hooks could not handle. */
  piece: SetupPart | 'plugin' | 'settings' | 'hook log';
  problems: { problem: string; fix: string }[];
  /** Why it could not be started from here, if so. */
  untried?: string;
}

/** Whether each piece that `setup` installs is really active. A host that was never set up has no pieces. */
export function checkSetup(context: Context): PieceCheck[] {
  const pieces = mapInstallations(context, (host, installation) => checkHost(context, host, installation), unreadable);
  const plugins = HOSTS.filter((host) => hasPlugin(context, host) && !hasOwnPiece(context, host.name, 'hooks'));
  return [...pieces, ...plugins.map((host) => checkPlugin(context, host)), ...checkLog(context)];
}

function checkPlugin(context: Context, host: Host): PieceCheck {
  const obstacles = findPluginObstacles(context, host);
  const problems = obstacles.map(({ problem, fix = 'Change that setting.' }) => ({ problem, fix }));
  return { host: host.name, piece: 'plugin', problems };
}

function unreadable({ name }: Host, { message }: Error): PieceCheck[] {
  return [{ host: name, piece: 'settings', problems: [{ problem: message, fix: 'Correct that file.' }] }];
}

function checkHost(context: Context, host: Host, installation: Installation): PieceCheck[] {
  const faults = findFaults(host, installation);
  const fix = formatSetupCommand(host, installation);
  const pieces = new Set(installation.found.map(({ setting }) => setting.piece));
  pieces.delete('permissions');
  if (!faults.some(({ piece }) => piece === 'offline')) pieces.delete('offline');
  return [...pieces].map((piece): PieceCheck => {
    const own = faults.filter((fault) => fault.piece === piece);
    const check = { host: host.name, piece, problems: own.map(({ problem, fix }) => ({ problem, fix })) };
    // Probing it would only lead to the same advice.
    if (own.some((fault) => fault.kind === 'broken' && fault.fix === fix)) return check;
    const current = installation.found.flatMap((each) =>
      each.setting.piece === piece && each.current ? [each.current] : [],
    );
    try {
      if (piece === 'hooks') check.problems.push(...findHookProblems(context, current, fix));
      if (piece === 'mcp') check.problems.push(...findServerProblems(context, current[0], fix));
      return check;
    } catch (error) {
      if (!(error instanceof CannotProbeError)) throw error;
      return { ...check, untried: error.message };
    }
  });
}

function findHookProblems(context: Context, groups: unknown[], fix: string): PieceCheck['problems'] {
  const handlers = groups.map(findHandler).filter((handler) => handler !== undefined);
  const distinct = new Map(
    handlers.map((each) => [JSON.stringify([each.command, each.args, each.commandWindows]), each]),
  );
  const failures = new Set([...distinct.values()].flatMap((handler) => probeHook(context, handler) ?? []));
  return [...failures].map((failure) => ({ problem: `The hook does not work: ${failure}.`, fix }));
}

function findServerProblems(context: Context, entry: unknown, fix: string): PieceCheck['problems'] {
  const failure = probeServer(context, entry);
  if (failure) return [{ problem: `The server does not work: ${failure}.`, fix }];
  const refusal = readInstalledCommand(entry).words.includes('--allow-exec') ? probeSandbox(context) : undefined;
  return refusal ? [{ problem: 'The tools that execute will refuse.', fix: refusal }] : [];
}

function checkLog({ home }: Context): PieceCheck[] {
  logUnanswered(home);
  const { file, entries } = readHookLog(home);
  return [...new Set(entries.map(({ host }) => host))].map((host) => {
    const own = entries.filter((entry) => entry.host === host);
    const last = own.at(-1) as (typeof own)[number];
    const problem = `${count(own.length, 'hook call')} did nothing in the last week. The last, ${ago(last.at, Date.now())}: ${last.reason}.`;
    return { host, piece: 'hook log', problems: [{ problem, fix: `Read ${file}, and delete it to clear this.` }] };
  });
}
