import fs from 'node:fs';
import { noteSession } from '../context/current-session.js';
import { storeFolder } from '../context/store-folder.js';
import { requireHooks } from '../hosts/runtimes.js';
import { startImportIfDue } from './import.js';
import { chooseJobs } from './jobs.js';
import { parsePayload, type Payload } from './payload.js';

const MAX_INPUT_BYTES = 128 << 20;
const FLAGS = ['--filter-output', '--json', '--plugin'];

/**
 * Answers the payload on stdin. It never throws, and never gives a decision on a tool call or a changed input: a host's
 * permission rules would see only the changed command.
 */
export async function runHook(host: string, flags: string[]): Promise<void> {
  try {
    const options = flags.filter((flag) => !applyEnvFlag(flag));
    const hooks = requireHooks(host);
    const unknown = options.find((flag) => !FLAGS.includes(flag));
    if (unknown !== undefined) throw new Error(`unknown option ${unknown}`);
    const payload = parsePayload(host, hooks, await readInput());
    if (payload === 'probe') return await answerProbe();
    // Asked only before the hook would speak or work, which keeps an idle one quick.
    const givesWay = async (): Promise<boolean> =>
      flags.includes('--plugin') && (await import('./work.js')).hasOwnHooks(host);
    if (payload.event === 'before-compaction') return write(1, (await givesWay()) ? '' : (hooks.summaryPrompt ?? ''));
    const home = storeFolder(payload.cwd, process.env);
    recordSessionChange(payload, home);
    const jobs = await chooseJobs(payload, home, flags.includes('--filter-output'));
    if (jobs && (await givesWay())) return;
    if (jobs) write(1, await (await import('./work.js')).runJobs(payload, jobs, (error) => report(host, error)));
    await startImportIfDue(payload, home);
  } catch (error) {
    await report(host, error);
  }
}

/** On Windows no shell sets the hook's variables, so they come as `--env=NAME=value`. False for any other flag. */
function applyEnvFlag(flag: string): boolean {
  const [, name, value] = /^--env=(MEMORYCTL_\w+)=(.*)$/s.exec(flag) ?? [];
  if (name) process.env[name] = value;
  return name !== undefined;
}

/** Answers the test call from `doctor`, which reads errors from stderr, so they are not logged. */
async function answerProbe(): Promise<void> {
  try {
    write(1, (await import('./work.js')).probe());
  } catch (error) {
    write(2, `${error instanceof Error ? error.message : String(error)}\n`);
  }
}

function recordSessionChange({ event, source, thread, inSubagent, hooks }: Payload, home: string): void {
  // A plugin's command line sets no variable, but a POSIX shell makes the host its parent.
  const pid = hooks.pidVariable ? Number(process.env[hooks.pidVariable] ?? process.ppid) : 0;
  const changed = event === 'session-start' && source !== 'startup';
  const prompted = hooks.hidesThreadFromServers && (event === 'session-start' || event === 'prompt');
  if ((changed || prompted) && !inSubagent && pid > 0) noteSession(home, pid, thread);
}

async function readInput(): Promise<string> {
  if (fs.fstatSync(0).isCharacterDevice()) return '';
  const chunks: Buffer[] = [];
  let total = 0;
  const addChunk = (chunk: Buffer): boolean => {
    chunks.push(chunk);
    total += chunk.length;
    return chunk.length > 0 && total <= MAX_INPUT_BYTES;
  };
  try {
    // Node's streams take longer to load than all the rest of an idle hook.
    const buffer = Buffer.allocUnsafe(1 << 16);
    let wantsMore = true;
    while (wantsMore) wantsMore = addChunk(Buffer.from(buffer.subarray(0, fs.readSync(0, buffer))));
  } catch {
    for await (const chunk of process.stdin) if (!addChunk(chunk as Buffer)) break;
  }
  if (total > MAX_INPUT_BYTES) throw new Error('its input is over the limit of 128 MiB');
  return Buffer.concat(chunks).toString();
}

function write(descriptor: 1 | 2, text: string): void {
  // Ignore write errors: the host may have stopped listening.
  if (text) (descriptor === 1 ? process.stdout : process.stderr).on('error', () => {}).write(text);
}

async function report(host: string, error: unknown): Promise<void> {
  try {
    const [{ logHookFault }, { sanitize }] = [await import('../context/hook-log.js'), await import('../core/frame.js')];
    const reason = sanitize(error instanceof Error ? error.message : String(error)).slice(0, 400);
    write(2, `memoryctl hook: ${reason}\n`);
    logHookFault(storeFolder(process.cwd(), process.env), sanitize(host).slice(0, 40), reason);
  } catch {
    // The error cannot be reported, and the hook must not fail.
  }
}
