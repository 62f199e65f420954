/** Starts the installed hook and server as the host would. Each probe returns the reason if it fails. */
import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { PROBE_EVENT } from '../context/hook-call.js';
import { errorCode, errorMessage } from '../core/errors.js';
import { sanitize } from '../core/frame.js';
import { obj, objects, str, strings, tryParse, type Json } from '../core/json.js';
import type { Environment } from '../core/options.js';
import { HOSTS } from '../hosts/index.js';
import { realPath, tempFolder } from '../io/files.js';
import { whyUnconfinable } from '../runs/sandbox/confine.js';
import { MIGRATIONS } from '../store/schema.js';
import { readInstalledCommand, readServerVariables } from './installed-command.js';

/** Long, so that a busy machine is not taken for a broken setup. */
const TIMEOUT_MS = 60_000;
const NO_ANSWER = 'it gave no answer, so it may be another version of memoryctl';

/** This process cannot run the probe, as inside a sandbox. That does not mean that the setup is broken. */
export class CannotProbeError extends Error {}

export function probeHook({ cwd, env }: Context, handler: Json): string | undefined {
  const line = (process.platform === 'win32' && str(handler.commandWindows)) || (str(handler.command) ?? '');
  const input = JSON.stringify({ hook_event_name: PROBE_EVENT, session_id: 'doctor', cwd });
  const options = { cwd, env, input };
  const result = Array.isArray(handler.args)
    ? start([line, ...strings(handler.args)], options)
    : start([line], { ...options, shell: line.startsWith('& ') ? 'powershell.exe' : true });
  const { format } = obj(tryParse(result.stdout));
  if (format === undefined) return describeFailure(result);
  return format === MIGRATIONS.length ? undefined : 'it is another version of memoryctl';
}

/** The server gets an empty home, so that it calls a tool and loads SQLite without importing anything. */
export function probeServer({ env }: Context, entry: unknown): string | undefined {
  const clientInfo = { name: 'memoryctl doctor', version: '1' };
  const requests = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { id: 2, method: 'tools/call', params: { name: 'ctx_status', arguments: {} } },
  ];
  const input = requests.map((each) => `${JSON.stringify({ jsonrpc: '2.0', ...each })}\n`).join('');
  const unset = HOSTS.flatMap(({ setup }) => setup?.variables ?? []).map((name) => [name, undefined] as const);
  const result = inEmptyFolder(env, (cwd) => {
    const homes = { HOME: cwd, USERPROFILE: cwd, MEMORYCTL_HOME: path.join(cwd, 'store') };
    const serverEnv = { ...env, ...readServerVariables(entry), ...Object.fromEntries(unset), ...homes };
    return start(readInstalledCommand(entry).words, { cwd, env: serverEnv, input });
  });
  const answer = result.stdout
    .split('\n')
    .map((line) => obj(tryParse(line)))
    .find(({ id }) => id === 2);
  if (!answer) return describeFailure(result);
  const { isError, content } = obj(answer.result);
  if (answer.result && !isError) return undefined;
  return formatReason(str(objects(content)[0]?.text) ?? str(obj(answer.error).message) ?? NO_ANSWER);
}

/** Probes in an empty folder, so that the result does not depend on the current one. */
export function probeSandbox({ env, home }: Context): string | undefined {
  try {
    return inEmptyFolder(env, (root) => whyUnconfinable({ root, store: home, env, network: false }));
  } catch (error) {
    return errorMessage(error);
  }
}

function start(
  [command = '', ...args]: string[],
  options: { cwd: string; env: Environment; input: string; shell?: string | boolean },
): SpawnSyncReturns<string> {
  const result = spawnSync(command, args, { ...options, encoding: 'utf8', timeout: TIMEOUT_MS, windowsHide: true });
  if (errorCode(result.error) === 'EPERM') throw new CannotProbeError('programs cannot be started in this sandbox');
  return { ...result, stdout: result.stdout ?? '', stderr: result.stderr ?? '' };
}

function describeFailure({ error, status, signal, stderr }: SpawnSyncReturns<string>): string {
  if (errorCode(error) === 'ETIMEDOUT') return `it gave no answer in ${TIMEOUT_MS / 1000} seconds`;
  const lines = stderr.split('\n').filter((line) => line.trim());
  const errorLine = lines.find((line) => /^\w*Error\b/.test(line)) ?? lines[0];
  if (errorLine) return formatReason(errorLine);
  if (signal) return `it was ended by ${signal}`;
  if (status) return `it exited with status ${status}`;
  return error && errorCode(error) !== 'EPIPE' ? formatReason(error.message) : NO_ANSWER;
}

function formatReason(text: string): string {
  return sanitize(text).trim().slice(0, 400).replace(/\.$/, '');
}

function inEmptyFolder<T>(env: Environment, work: (folder: string) => T): T {
  let folder: string;
  try {
    folder = realPath(fs.mkdtempSync(path.join(tempFolder(env), 'memoryctl-')));
  } catch (error) {
    throw new CannotProbeError(errorMessage(error));
  }
  try {
    return work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
