/** The paths inside its working folder that sandboxed code must not write, and placeholders for those that do not exist. */
import fs from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../../core/errors.js';
import type { Environment } from '../../core/options.js';
import { resolveHome } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/index.js';
import { listFolder, realPath, tryLstat } from '../../io/files.js';
import { findOwnScript } from '../../io/program-path.js';
import { git } from '../../workspace/git.js';
import { findWorkspace } from '../../workspace/locate.js';

const PLACEHOLDER_ENTRY = /^memoryctl-(\d+)-\w+$/;

/** The settings of git and of the hosts, which can name programs that are later run outside any sandbox. */
export function listSettingsPaths(root: string, env: Environment): string[] {
  // A placeholder without a leading dot would be visible, so none is made for a host that is not installed.
  const names = HOSTS.flatMap((host) => {
    const isInstalled = tryLstat(resolveHome(host, { cwd: root, env })) !== undefined;
    const settings = host.setup?.projectSettings ?? [];
    return settings.filter((name) => name.startsWith('.') || isInstalled || tryLstat(path.join(root, name)));
  });
  const paths = [...new Set(['.git', ...names])].map((name) => path.join(root, name));
  return [...paths, ...listSubmodulePaths(root, env)];
}

/** `git status` enters each submodule, and obeys its config. One that is not checked out is guarded whole. */
function listSubmodulePaths(folder: string, env: Environment): string[] {
  const entries = git(['ls-files', '-s', '-z'], folder, env)?.split('\0') ?? [];
  return entries
    .filter((entry) => entry.startsWith('160000 '))
    .flatMap((entry) => {
      const submodule = path.join(folder, entry.slice(entry.indexOf('\t') + 1));
      const dotGit = path.join(submodule, '.git');
      return tryLstat(dotGit) && realPath(submodule) === submodule
        ? [dotGit, ...listSubmodulePaths(submodule, env)]
        : [submodule];
    });
}

/** memoryctl's store and program, Node and the hosts' homes, in case the user keeps them inside the project. */
export function listOwnFiles(root: string, store: string, env: Environment): string[] {
  const program = path.dirname(findOwnScript());
  const homes = HOSTS.map((host) => resolveHome(host, { cwd: root, env }));
  return [store, program, process.execPath, findWorkspace(root), ...homes]
    .map(realPath)
    .filter((each) => each !== root);
}

/**
 * Only an existing path can be mounted read-only, so a placeholder folder is made for a missing one. Each run adds an
 * empty subfolder, which git ignores, and the last run to end removes the placeholder.
 */
export function addPlaceholder(file: string, name: string): boolean {
  const entries = listFolder(file);
  if (tryLstat(file) && !(entries.length > 0 && entries.every((entry) => PLACEHOLDER_ENTRY.test(entry.name))))
    return false;
  fs.mkdirSync(path.join(file, name), { recursive: true });
  return true;
}

export function releasePlaceholder(folder: string, own: string): void {
  for (const { name } of listFolder(folder)) {
    const pid = PLACEHOLDER_ENTRY.exec(name)?.[1];
    if (name === own || (pid && !fs.existsSync(`/proc/${pid}`)))
      ignoreErrors(() => fs.rmdirSync(path.join(folder, name)));
  }
  ignoreErrors(() => fs.rmdirSync(folder));
}
