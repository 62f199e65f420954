// Fills dist/cache/ with the bytecode of the launcher's bundles.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const ROOT = path.join(import.meta.dirname, '..');
const [CLI, CACHE] = ['cli.cjs', 'cache'].map((name) => path.join(ROOT, 'dist', name));
const [CODEX_THREAD, CLAUDE_THREAD] = ['01a2ad49-d22e-7743-8990-bea03c10ec1c', 'e60c6490-d8fa-48a4-a65d-c3b02a65ef8e'];
const COMPACTED = { hook_event_name: 'SessionStart', source: 'compact' };
/** Arguments, and for a hook its payload. */
const REHEARSED = [
  [['hook', 'codex'], { session_id: CODEX_THREAD, ...COMPACTED }],
  [['hook', 'claude'], { session_id: CLAUDE_THREAD, ...COMPACTED }],
  // These import all that is left, so that the commands below are rehearsed with nothing new.
  [['hook', 'claude'], { session_id: CLAUDE_THREAD, hook_event_name: 'SessionEnd' }],
  [['hook', 'codex'], { session_id: CODEX_THREAD, hook_event_name: 'SessionEnd' }],
  [['status', '--all']],
  [['threads', '--all']],
  [['import', '--json', path.join(ROOT, 'fixtures', 'demo')]],
  [['recall', '--all', 'why did the tests fail']],
  [['hook', 'codex'], { session_id: 'new', hook_event_name: 'SessionStart', source: 'startup' }],
  [['run', '--', process.execPath, '--version']],
];

/**
 * A cache of only the functions that a usual call runs is read sooner than one of all. So the commands that agents
 * call most are rehearsed. The other bundles are compiled whole, and so are these where SQLite is not built yet.
 */
export function makeCaches(bundles) {
  const empty = () => fs.rmSync(CACHE, { recursive: true, force: true });
  empty();
  fs.mkdirSync(CACHE);
  if (!rehearse()) empty();
  const { status } = spawnSync(process.execPath, [CLI, '--compile-only', ...bundles], { env: {}, stdio: 'inherit' });
  if (status !== 0) throw new Error('the bundles do not compile');
}

function rehearse() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'memoryctl-build-'));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    MEMORYCTL_HOME: path.join(home, 'store'),
    CODEX_HOME: path.join(ROOT, 'fixtures', 'demo'),
    CLAUDE_CONFIG_DIR: path.join(ROOT, 'fixtures', 'claude'),
    MEMORYCTL_EMBED: 'off',
    MEMORYCTL_REHEARSAL: '1',
  };
  try {
    return REHEARSED.every(([args, payload]) => {
      const input = payload && JSON.stringify(payload);
      const { status, stderr } = spawnSync(process.execPath, [CLI, ...args], {
        cwd: home,
        env,
        input,
        timeout: 60_000,
      });
      return status === 0 && stderr.length === 0;
    });
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}
