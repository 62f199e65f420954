import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { CHECKOUT } from './install.mjs';

const MARKER = 'MEMORYCTL_RIG';
const TMPFS_MAGIC = 0x01021994;
const ENTER = fileURLToPath(new URL('enter.sh', import.meta.url));

export const SYSTEM_PATH = [path.dirname(process.execPath), '/usr/bin', '/bin', '/usr/sbin', '/sbin'].join(':');

/**
 * Runs Node in new network, mount and PID namespaces and returns its exit code. Inside there is only loopback, no
 * inherited variable, and an empty tmpfs over the real home, /home, /tmp and /run. Every process ends with it.
 */
export function runIsolated(nodeArgs) {
  const trial = unshare(['true'], 'pipe');
  if (trial.status !== 0) {
    throw new Error(
      `Cannot isolate the hosts: ${trial.error?.message ?? trial.stderr.toString().trim()}\n` +
        'The rig needs Linux with unshare, mount and ip, and either root or unprivileged user namespaces.',
    );
  }
  return unshare([process.execPath, ...nodeArgs], 'inherit').status ?? 1;
}

export function isIsolated() {
  return (
    process.env[MARKER] === '1' &&
    Object.keys(os.networkInterfaces()).join() === 'lo' &&
    fs.statfsSync('/home').type === TMPFS_MAGIC
  );
}

export function assertIsolated() {
  if (!isIsolated()) throw new Error('Refusing to start a host outside the rig. Run: npm run test:hosts');
}

function unshare(command, stdio) {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const namespaces = ['--net', '--mount', '--pid', '--mount-proc', '--kill-child'];
  const nodePrefix = path.resolve(process.execPath, '../..');
  return spawnSync('unshare', [...asRoot, ...namespaces, 'sh', ENTER, CHECKOUT, nodePrefix, os.homedir(), ...command], {
    stdio,
    env: { PATH: SYSTEM_PATH, HOME: '/tmp', [MARKER]: '1', ...(!process.stdout.isTTY && { NO_COLOR: '1' }) },
  });
}
