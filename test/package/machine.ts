// A machine with a chosen Node and npm, on which memoryctl is installed as a user would.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fetchNode, fetchNpm } from '../../scripts/other-nodes.mjs';
import { newHome, ROOT } from '../support/home.js';

const BUILD_TOOLS = ['make', 'cc', 'c++', 'gcc', 'g++', 'python', 'python3'];
// npm needs the user's own registry settings, but not what the surrounding `npm run` says about this checkout.
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(?:npm_|INIT_CWD$|NODE(?:_ENV)?$)/.test(name)),
);

export const run = (program, args, cwd, env = userEnv) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

/**
 * Without `compiled`, every build tool fails. With it, `make` works: for real the first time, and after that by
 * copying what it kept in that file. Either way, each use is recorded.
 */
export function newMachine({ node, npm, compiled = '' }) {
  const home = newHome({ embed: true });
  const tools = path.join(home.root, 'tools');
  const log = home.write('build-tools.log', '');
  const addTool = (name, script) =>
    fs.chmodSync(home.write(`tools/${name}`, `#!/bin/sh\necho ${name} >> '${log}'\n${script}\n`), 0o755);
  if (compiled) {
    const built = 'build/Release/better_sqlite3.node';
    const compile = `PATH='${userEnv.PATH}' make "$@" && cp ${built} '${compiled}'`;
    addTool('make', `[ -f '${compiled}' ] || { ${compile}; exit; }\nmkdir -p build/Release; cp '${compiled}' ${built}`);
  } else for (const name of BUILD_TOOLS) addTool(name, 'exit 127');

  const useNode = (major) => {
    fs.rmSync(path.join(tools, 'node'), { force: true });
    fs.symlinkSync(fetchNode(major), path.join(tools, 'node'));
  };
  useNode(node);
  fs.symlinkSync(fetchNpm(npm), path.join(tools, 'npm'));
  const prefix = path.join(home.root, 'global');
  home.env.PATH = [path.join(prefix, 'bin'), tools, home.env.PATH].join(path.delimiter);
  const env = {
    ...userEnv,
    PATH: home.env.PATH,
    npm_config_prefix: prefix,
    // With these two, an install that needs SQLite compiled asks no server for a binary or for Node's headers.
    npm_config_build_from_source: 'true',
    npm_package_config_node_gyp_nodedir: path.join(fetchNode(node), '..', '..'),
  };
  return {
    home,
    useNode,
    shell: (line, cwd = home.cwd) => run('sh', ['-c', line], cwd, env),
    buildToolsUsed: () => fs.readFileSync(log, 'utf8').split('\n').filter(Boolean),
  };
}

/** A git repository of this checkout's files as they are now, with nothing installed or built. */
export function cloneCheckout(home) {
  const clone = path.join(home.root, 'clone');
  for (const name of run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], ROOT).split('\0')) {
    if (name && fs.existsSync(path.join(ROOT, name))) fs.cpSync(path.join(ROOT, name), path.join(clone, name));
  }
  const git = (...args) =>
    run('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], clone, home.env);
  git('init');
  git('add', '.');
  git('commit', '-m', 'The working tree');
  return clone;
}
