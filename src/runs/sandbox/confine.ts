import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { errorMessage, ignoreErrors, MemoryctlError } from '../../core/errors.js';
import type { Environment } from '../../core/options.js';
import { oneLine } from '../../core/tokens.js';
import { isWithin, realPath, tempFolder, tryLstat, userHome } from '../../io/files.js';
import { findWorkspace, findWorktree } from '../../workspace/locate.js';
import { addPlaceholder, listOwnFiles, listSettingsPaths, releasePlaceholder } from './protected-paths.js';
import { createSandbox } from './sandboxes.js';

export interface ConfineOptions {
  /** The only folder that the command may write to, beside a private temporary one. */
  root: string;
  /** The store's folder. */
  store: string;
  env: Environment;
  network: boolean;
}

/** A command, ready to start. `release` clears up after it. */
export interface Confined {
  argv: string[];
  env: Environment;
  release(): void;
}

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR)/i;

/** Starts a trivial command in the sandbox, and returns the reason if that fails. */
export function whyUnconfinable(options: ConfineOptions): string | undefined {
  let trial: Confined | undefined;
  try {
    trial = confine(['/bin/sh', '-c', ':'], options.root, options);
    const [program = '', ...args] = trial.argv;
    const { status, stderr, error } = spawnSync(program, args, {
      env: trial.env,
      stdio: ['ignore', 'ignore', 'pipe'],
      timeout: 20_000,
    });
    if (status === 0) return undefined;
    const reason = oneLine(error?.message ?? stderr.toString(), 300) || `exit ${status}`;
    return `The sandbox does not start (${reason}). It cannot run inside another, and on Linux it needs user namespaces.`;
  } catch (error) {
    return errorMessage(error);
  } finally {
    trial?.release();
  }
}

/** Wraps a command in the operating system's sandbox. */
export function confine(argv: string[], cwd: string, options: ConfineOptions): Confined {
  const { root, store, env, network } = options;
  if (isWithin(root, realPath(userHome(env))))
    throw new MemoryctlError(`The working folder, ${root}, holds your home folder. Start the agent in a project.`);
  const safeEnv = withSafePath(env, root);
  const settings = listSettingsPaths(root, safeEnv);
  const guarded = [...settings, ...listOwnFiles(root, store, env)];
  const scratch = realPath(fs.mkdtempSync(path.join(tempFolder(env), `memoryctl-${process.pid}-`)));
  const placeholders: string[] = [];
  const release = (): void => {
    for (const folder of placeholders) releasePlaceholder(folder, path.basename(scratch));
    ignoreErrors(() => fs.rmSync(scratch, { recursive: true, force: true }));
  };
  try {
    fs.mkdirSync(path.join(scratch, 'tmp'));
    if (process.platform === 'linux')
      placeholders.push(...settings.filter((each) => addPlaceholder(each, path.basename(scratch))));
    const limits = {
      ...{ root, cwd, scratch, network },
      guarded: guarded.filter((each) => isWithin(root, each) && (process.platform !== 'linux' || tryLstat(each))),
      needed: [findWorktree(root) ?? root, findWorkspace(root), ...listNodeFiles()],
    };
    const link = limits.guarded.find((each) => tryLstat(each)?.isSymbolicLink());
    if (link)
      throw new MemoryctlError(`${link} is a symbolic link, which the sandbox cannot keep from being replaced.`);
    const { prefix, temp, programs } = createSandbox(limits, safeEnv);
    const searched = [programs, env.PATH].filter(Boolean).join(path.delimiter);
    // zsh writes its here-documents under TMPPREFIX, not TMPDIR.
    const variables = [`PATH=${searched}`, `TMPDIR=${temp}`, `TMPPREFIX=${temp}/zsh`];
    const kept = Object.entries(env).filter(([name]) => !SECRET_NAME.test(name) && name !== 'PATH');
    return {
      // The working folder's programs are added to the PATH only inside the sandbox.
      argv: [...prefix, '/usr/bin/env', ...variables, ...argv],
      env: { ...Object.fromEntries(kept), PATH: safeEnv.PATH, TMPDIR: tempFolder(env), PWD: cwd },
      release,
    };
  } catch (error) {
    release();
    throw error;
  }
}

/** The running Node binary. If it is in a `bin` folder, that folder and the `lib` beside it instead. */
function listNodeFiles(): string[] {
  const folder = path.dirname(process.execPath);
  return path.basename(folder) === 'bin' ? [folder, path.join(folder, '..', 'lib')] : [process.execPath];
}

/** Removes from the PATH the folders in which sandboxed code could plant its own `git` or `bwrap`. */
export function withSafePath(env: Environment, root: string): Environment {
  const folders = (env.PATH ?? '').split(path.delimiter);
  const safe = folders.filter(
    (each) => path.isAbsolute(each) && ![each, realPath(each)].some((form) => isWithin(root, form)),
  );
  return { ...env, PATH: safe.join(path.delimiter) };
}
