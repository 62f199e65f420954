import { errorCode } from '../../core/errors.js';
import { setSetting, setting } from '../../store/settings.js';
import type { Store } from '../../store/store.js';

/** A lease lets one process at a time run a long job. It is a setting with the pid and a time, and must be renewed. */
const EMBEDDER = 'embedder';
const LEASE_MS = 60_000;
const RENEW_MS = 10_000;

/** Whether a live process other than this one holds the lease. */
export function isLeased(store: Store, job = EMBEDDER): boolean {
  const [pid = 0, at = 0] = readLease(store, job);
  return pid > 0 && pid !== process.pid && Date.now() - at < LEASE_MS && isAlive(pid);
}

/** Takes or renews the lease. Without `force`, it is refused while another process holds it. */
export function holdLease(store: Store, force: boolean, job = EMBEDDER): boolean {
  const [pid, at = 0] = readLease(store, job);
  if (pid === process.pid && Date.now() - at < RENEW_MS) return true;
  return store.write(() => {
    if (!force && isLeased(store, job)) return false;
    setSetting(store, job, `${process.pid} ${Date.now()}`);
    return true;
  });
}

export function dropLease(store: Store, job = EMBEDDER): void {
  store.write(() => {
    if (readLease(store, job)[0] === process.pid) setSetting(store, job, undefined);
  });
}

function readLease(store: Store, job: string): number[] {
  return setting(store, job)?.split(' ').map(Number) ?? [];
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
