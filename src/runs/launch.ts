/** Starts a command as a shell would have started it, and gives the status that a shell would have seen. */
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { spawn as crossSpawn } from 'cross-spawn';
import type { Environment } from '../core/options.js';
import { sendSignal } from '../io/processes.js';
import { listNamedDescriptors } from './descriptors.js';

export interface Program {
  argv: string[];
  cwd: string;
  env: Environment;
  /** Give it no input and a process group of its own. Signals then go to the group, which ends with the command. */
  ownGroup?: boolean;
  /** Start it with SIGHUP ignored, as `nohup` does. */
  ignoreHangUp?: boolean;
  /** Descriptors above 2 to pass on, in addition to those that its arguments name. */
  descriptors?: number[];
}

/** Where stdout and stderr go: to an open descriptor, or to streams that this process reads. */
export type Target = number | 'pipe';

export interface Started {
  pid: number;
  /** Its output, if the target is `pipe`. */
  streams: Readable[];
  kill: (signal: NodeJS.Signals) => void;
  /** 128 plus the number after a signal. */
  exitCode: Promise<number>;
}

/** Variables that a shell drops, sets or acts on. macOS also withholds the loader's variables from `/bin/sh`. */
const SHELL_ALTERS =
  /\W|^\d|^DYLD_|^(?:_|IFS|OPTIND|PS[124]|PPID|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|LD_LIBRARY_PATH)$/;
const SHELL_ADDS = ['_', 'PWD', 'OLDPWD', 'SHLVL'];
const SIGNALS = 'HUP INT QUIT TERM USR1 USR2 ALRM';
/** The outer shell survives a signal to the process group, so that it can report the command's exit status. */
const RUN_INNER = `trap : ${SIGNALS}; /bin/sh -c "$0" sh "$@"`;
/** The second `cat` keeps a process that the command left behind from dying of SIGPIPE once nobody reads. */
const COPY_OUTPUT = `trap '' ${SIGNALS}; command -p cat || command -p cat >/dev/null`;

/** Rejects if the program cannot be started; with the code ENOENT if there is none of that name. */
export function startProgram(program: Program, target: Target): Promise<Started> {
  return process.platform === 'win32' || program.ownGroup
    ? startDirectly(program, target)
    : startBelowShell(program, target);
}

/** Leading words such as `CI=1` set variables, as in a shell. */
export function splitAssignments(words: string[]): { variables: Record<string, string>; argv: string[] } {
  const variables: Record<string, string> = {};
  const argv = [...words];
  while (/^[A-Za-z_]\w*=/.test(argv[0] ?? '')) {
    const [name = '', ...value] = (argv.shift() as string).split('=');
    variables[name] = value.join('=');
  }
  return { variables, argv };
}

async function startDirectly(
  { argv: [name = '', ...args], cwd, env, ownGroup }: Program,
  target: Target,
): Promise<Started> {
  // On Windows `npm` is `npm.cmd`, which only cmd.exe can run. cross-spawn finds it and quotes the arguments.
  const child = crossSpawn(name, args, {
    cwd,
    env,
    detached: ownGroup,
    stdio: [ownGroup ? 'ignore' : 'inherit', target, target],
  });
  await once(child, 'spawn');
  const pid = child.pid as number;
  const kill = (signal: NodeJS.Signals): void => {
    if (ownGroup) sendSignal(-pid, signal);
    else if (child.exitCode === null) sendSignal(pid, signal);
  };
  if (ownGroup) child.once('exit', () => kill('SIGKILL'));
  const streams = [child.stdout, child.stderr].filter((each) => each !== null);
  return { pid, streams, kill, exitCode: awaitExit(child) };
}

/**
 * Starts the command through two shells, because Node reports death by a real-time signal as exit 0 and cannot start a
 * child with a signal ignored. The inner shell writes its process id to one spare descriptor, takes another as its
 * stderr, and execs the command. The outer shell's stderr, where it would print "Terminated", is discarded.
 *
 * Node's own pipes are sockets, which some programs cannot write to. So for `pipe` the outer shell makes a real pipe
 * and copies from it. That can outlast the command, whose status therefore comes through the second spare descriptor.
 */
async function startBelowShell(program: Program, target: Target): Promise<Started> {
  const { argv, cwd, env, ignoreHangUp, descriptors = [] } = program;
  const [name = ''] = argv;
  if (!isFound(name, cwd, env)) throw Object.assign(new Error(`${name} was not found`), { code: 'ENOENT' });
  const { shellEnv, envArgs } = carryVariables(env);
  // env would take a program's name with an equals sign for a variable.
  const words = [...envArgs, ...(name.includes('=') ? ['/usr/bin/nice -n 0'] : [])].join(' ');
  const passed = [...descriptors, ...listNamedDescriptors(argv)];
  // A shell's redirections reach no higher than 9.
  const [pidFd, spareFd] = [3, 4, 5, 6, 7, 8, 9].filter((each) => !passed.includes(each));
  if (!pidFd || !spareFd) throw new Error('memoryctl needs two of the descriptors 3 to 9 to be closed');
  const isPiped = target === 'pipe';
  const execLine = `exec /usr/bin/env ${words} "$@" 2>&${isPiped ? 1 : spareFd} ${pidFd}>&- ${spareFd}>&-`;
  const inner = `${ignoreHangUp ? "trap '' HUP; " : ''}echo $$ >&${pidFd}; ${execLine}`;
  const closePassed = passed.flatMap((fd) => (fd <= 9 ? `${fd}>&-` : [])).join(' ');
  const outer = isPiped
    ? `trap : ${SIGNALS}; { ${RUN_INNER}; echo $? >&${spareFd}; } | { exec ${closePassed}; ${COPY_OUTPUT}; }; exit 1`
    : `${RUN_INNER}; exit $?`;
  const stdio = Array.from({ length: Math.max(spareFd, ...passed) + 1 }, (_, each): Target | 'ignore' =>
    each > 2 && passed.includes(each) ? each : 'ignore',
  );
  Object.assign(stdio, { 0: 'inherit', 1: target, [pidFd]: 'pipe', [spareFd]: target });
  const child = spawn('/bin/sh', ['-c', outer, inner, ...argv], { cwd, env: shellEnv, stdio });
  await once(child, 'spawn');
  const [output, pidReport, statusReport] = [1, pidFd, spareFd].map((fd) => child.stdio[fd] as Readable | null);
  const shellExit = awaitExit(child);
  const exitCode = statusReport ? readNumber(statusReport).then((status) => status ?? shellExit) : shellExit;
  // By then the shell only waits for the copying, and would keep the inherited descriptors open.
  output?.once('close', () => void exitCode.then(() => child.kill('SIGKILL')));
  const pid: number = (await readNumber(pidReport as Readable)) ?? (child.pid as number);
  let hasEnded = false;
  void exitCode.then(() => {
    hasEnded = true;
  });
  const kill = (signal: NodeJS.Signals): void => {
    if (!hasEnded) sendSignal(pid, signal);
  };
  return { pid, streams: output ? [output] : [], kill, exitCode };
}

/** Passes the variables that a shell would alter under other names. `envArgs` makes `env` restore them. */
function carryVariables(env: Environment): { shellEnv: Environment; envArgs: string[] } {
  const entries = Object.entries(env).filter(([, value]) => value !== undefined);
  const carried = entries
    .filter(([name]) => SHELL_ALTERS.test(name))
    .map(([name, value], index) => [`MEMORYCTL_CARRIED_${index}`, `${name}=${value}`] as const);
  const carriers = carried.map(([name]) => name);
  return {
    shellEnv: Object.fromEntries([...entries.filter(([name]) => !SHELL_ALTERS.test(name)), ...carried]),
    envArgs: [
      ...[...SHELL_ADDS, ...carriers].map((name) => `-u ${name}`),
      '--',
      ...carriers.map((name) => `"$${name}"`),
    ],
  };
}

function isFound(name: string, cwd: string, { PATH = '/usr/bin:/bin' }: Environment): boolean {
  const folders = name.includes('/') ? [''] : PATH.split(':');
  return name !== '' && folders.some((folder) => fs.existsSync(path.resolve(cwd, folder, name)));
}

/** Undefined if the shell was killed before it wrote one. */
function readNumber(reporter: Readable): Promise<number | undefined> {
  return new Promise((resolve) => {
    reporter.once('data', (line) => {
      resolve(Number(String(line)));
      reporter.destroy();
    });
    reporter.on('error', () => {}).once('close', () => resolve(undefined));
  });
}

async function awaitExit(child: ChildProcess): Promise<number> {
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + os.constants.signals[signal];
}
