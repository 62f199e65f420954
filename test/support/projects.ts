import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openMemory, type Memory } from '../../src/index.js';
import { replied, THREAD, typed, writeRollout } from './codex.js';
import { newHome } from './home.js';

/** A throw-away user with several folders, each named by its path from the home. */
export function newMachine() {
  const home = newHome();
  const at = (name) => path.resolve(home.root, name);
  let threads = 0;
  const git = (name, ...args) => home.git('-C', at(name), ...args);
  const commit = (name, message = name) => git(name, 'commit', '--allow-empty', '-m', message);
  async function run<T>(name: string, work: (memory: Memory) => Promise<T>): Promise<T> {
    const memory = openMemory({ cwd: at(name), env: home.env, onWarning: (message) => home.warnings.push(message) });
    try {
      return await work(memory);
    } finally {
      memory.close();
    }
  }
  return {
    home,
    at,
    git,
    commit,
    run,
    init(name, remote?: string, message = name) {
      git('.', 'init', '-b', 'main', name);
      commit(name, message);
      if (remote) git(name, 'remote', 'add', 'origin', remote);
    },
    clone(from, name, remote?: string, ...flags) {
      git('.', 'clone', ...flags, `file://${at(from)}`, name);
      git(name, 'remote', ...(remote ? ['set-url', 'origin', remote] : ['remove', 'origin']));
    },
    move: (from, to) => fs.renameSync(at(from), at(to)),
    copy: (from, to) => execFileSync('cp', ['-R', at(from), at(to)]),
    remove: (name) => fs.rmSync(at(name), { recursive: true }),
    /** Writes a thread whose title is `text`, and returns its id. */
    say(name, text, branch = 'main', lines = [replied('Noted.')]) {
      const id = `${THREAD.slice(0, -4)}${String(++threads).padStart(4, '0')}`;
      writeRollout(home, [typed(text), ...lines], id, { cwd: at(name), git: { branch } });
      // Files' times move in ticks of up to 10 ms, and a folder that is made next must be younger than the transcript.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
      return id;
    },
    /** The titles of the threads that a folder's project has, sorted. */
    titles: (name) => run(name, async (memory) => (await memory.threads()).map(({ title }) => title).sort()),
  };
}
