/** `run` and an idle hook use this file and must load no reader, so the build gives it `HOSTS` with only `runtime`. */
import type { Environment } from '../core/options.js';
import { tempFolder } from '../io/files.js';
import { HOSTS } from './index.js';
import type { HostHooks, HostRuntime } from './runtime.js';

export const RUNTIMES: readonly HostRuntime[] = HOSTS.flatMap(({ runtime }) => runtime ?? []);

export function requireHooks(host: string): HostHooks {
  const hooks = RUNTIMES.find(({ name }) => name === host)?.hooks;
  if (hooks) return hooks;
  const names = RUNTIMES.filter((each) => each.hooks).map(({ name }) => name);
  throw new Error(`"${host}" has no hooks; choose from: ${names.sort().join(', ')}`);
}

/** The ids of the threads whose agents started this process. */
export function listCallerIds(env: Environment): string[] {
  return RUNTIMES.flatMap(({ threadVariable }) => env[threadVariable] || []);
}

/** Whether an agent started this process. */
export function isInsideAgent(env: Environment): boolean {
  return listCallerIds(env).length > 0 || RUNTIMES.some(({ shellVariable }) => shellVariable && env[shellVariable]);
}

/** The folder in which the host that runs this hook was started, if it says. */
export function findProjectFolder(env: Environment): string | undefined {
  return RUNTIMES.flatMap(({ hooks }) => (hooks?.projectVariable ? (env[hooks.projectVariable] ?? []) : []))[0];
}

/** Whether a host with a sandbox started this process. Another sandbox's temporary folder may vanish with the command. */
export function hasPersistentTemp(env: Environment): boolean {
  return RUNTIMES.some(({ sandbox }) => sandbox?.variables.some((name) => env[name] !== undefined));
}

/** The temporary folders that a sandboxed command may have had. */
export function listSandboxTemps(env: Environment): string[] {
  return [...new Set([tempFolder(env), ...RUNTIMES.flatMap(({ sandbox }) => sandbox?.listTemps?.(env) ?? [])])];
}
