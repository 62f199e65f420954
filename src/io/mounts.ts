import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { isWithin, realPath } from './files.js';

const NETWORK =
  /^(?:nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|afs|ceph|lustre|gpfs|beegfs|gfs2|ocfs2|glusterfs|sshfs|ceph-fuse|rclone|s3fs|gcsfuse|juicefs)$/;

/** The type of the network file system that holds this folder, if one does. */
export function findNetworkFileSystem(folder: string): string | undefined {
  const real = realPath(folder);
  // A mapped drive resolves to its share.
  if (process.platform === 'win32') return real.startsWith('\\\\') ? 'a Windows share' : undefined;
  const table =
    process.platform === 'linux'
      ? fs.readFileSync('/proc/self/mounts', 'utf8')
      : execFileSync('/sbin/mount', { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] });
  return findNetworkMount(table, real);
}

/** `table` has the lines of Linux's `/proc/self/mounts`, or those that `mount` prints on macOS. */
export function findNetworkMount(table: string, folder: string): string | undefined {
  const mounts = table.split('\n').flatMap((line) => {
    const [, point, type] = / on (\/.*) \(([^,)]+)[^(]*$/.exec(line) ?? /^\S+ (\/\S*) (\S+)/.exec(line) ?? [];
    const mountPoint = point?.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
    return mountPoint && type && isWithin(mountPoint, folder) ? { mountPoint, type: type.replace(/^fuse\./, '') } : [];
  });
  // The deepest mount contains the folder. Of two at the same mount point, the later one is in effect.
  const type = mounts.sort((a, b) => a.mountPoint.length - b.mountPoint.length).at(-1)?.type;
  return type && NETWORK.test(type) ? type : undefined;
}
