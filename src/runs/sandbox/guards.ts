/** What confined code must not write even inside its workspace, and how such a path is held while it does not exist. */
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { resolveHome } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/index.js';
import { entriesOf, realPath, type Environment } from '../../io/files.js';
import { git } from '../../workspace/git.js';
import { workspaceOf } from '../../workspace/locate.js';
import { statsOf } from '../../workspace/tree.js';

const HOLD = /^memoryctl-(\d+)-\w+$/;

/** git and the hosts run what these name, outside any sandbox. */
export function settingsIn(workspace: string, env: Environment): string[] {
  // A stand-in with no dot would show in every listing, so there is none for a host that this user does not have.
  const names = HOSTS.flatMap((host) =>
    (host.setup?.projectSettings ?? []).filter(
      (name) =>
        name.startsWith('.') ||
        statsOf(path.join(workspace, name)) ||
        statsOf(resolveHome(host, { cwd: workspace, env })),
    ),
  );
  return [...new Set(['.git', ...names])].map((name) => path.join(workspace, name));
}

/** `git status` enters each submodule, and obeys its config. One that is not checked out is guarded whole. */
export function submodulesIn(folder: string, env: Environment): string[] {
  const entries = git(['ls-files', '-s', '-z'], folder, env)?.split('\0') ?? [];
  return entries
    .filter((entry) => entry.startsWith('160000 '))
    .flatMap((entry) => {
      const submodule = path.join(folder, entry.slice(entry.indexOf('\t') + 1));
      const dotGit = path.join(submodule, '.git');
      return statsOf(dotGit) && realPath(submodule) === submodule
        ? [dotGit, ...submodulesIn(submodule, env)]
        : [submodule];
    });
}

/** These matter only where someone keeps them inside a project. */
export function ownFiles(workspace: string, store: string, env: Environment): string[] {
  const program = path.dirname(createRequire(import.meta.url).resolve('#cli'));
  const homes = HOSTS.map((host) => resolveHome(host, { cwd: workspace, env }));
  return [store, program, process.execPath, workspaceOf(workspace), ...homes]
    .map(realPath)
    .filter((each) => each !== workspace);
}

/**
 * Only what exists can be mounted read-only, so a folder stands in for what does not. Each run keeps an empty folder
 * in it, which git does not show, and the last to end removes it.
 */
export function hold(file: string, name: string): boolean {
  const entries = entriesOf(file);
  if (statsOf(file) && !(entries.length > 0 && entries.every((entry) => HOLD.test(entry.name)))) return false;
  fs.mkdirSync(path.join(file, name), { recursive: true });
  return true;
}

export function letGo(folder: string, own: string): void {
  for (const { name } of entriesOf(folder)) {
    const pid = HOLD.exec(name)?.[1];
    if (name === own || (pid && !fs.existsSync(`/proc/${pid}`))) quietly(() => fs.rmdirSync(path.join(folder, name)));
  }
  quietly(() => fs.rmdirSync(folder));
}

/** What cannot be cleared up does not undo the run. */
export function quietly(work: () => void): void {
  try {
    work();
  } catch {
    return;
  }
}
