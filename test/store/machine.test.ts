import fs from 'node:fs';
import os from 'node:os';
import { expect, test, vi } from 'vitest';
import { findNetworkFileSystem, findNetworkMount } from '../../src/io/mounts.js';
import { openStore } from '../../src/store/open.js';
import { newHome } from '../support/home.js';

// A test cannot mount a share.
vi.mock('../../src/io/mounts.js', { spy: true });

const LINUX = `/dev/sda1 / ext4 rw 0 0
auto.home /home autofs rw 0 0
files:/home /home nfs4 rw,vers=4.2 0 0
/dev/sdb1 /home/dev/local xfs rw 0 0
dev@box:/ /mnt/my\\040box fuse.sshfs rw 0 0`;
const MACOS = `/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
//dev@nas/home on /Volumes/My Files (smbfs, nodev, nosuid, mounted by dev)`;

test.each([
  ['/home/dev/.local', 'nfs4', LINUX],
  ['/home/dev/local/store', undefined, LINUX],
  ['/homework', undefined, LINUX],
  ['/mnt/my box/store', 'sshfs', LINUX],
  ['/Volumes/My Files/store', 'smbfs', MACOS],
  ['/Users/dev', undefined, MACOS],
])('the network file system of %s is %s', (folder, type, table) => {
  expect(findNetworkMount(table, folder)).toBe(type);
});

test('on a network, a store serves one machine and refuses another by name', () => {
  const home = newHome();
  const folder = home.env.MEMORYCTL_HOME;
  vi.mocked(findNetworkFileSystem).mockReturnValueOnce('nfs4');
  openStore(folder).close();
  openStore(folder).close();
  home.write('store/machine', 'login-2');
  expect(() => openStore(folder)).toThrow(/network file system \(nfs4\).*"login-2".*MEMORYCTL_HOME/);
});

test('on a local disk, a store follows a machine that was renamed', () => {
  const home = newHome();
  const file = home.write('store/machine', 'old-name');
  openStore(home.env.MEMORYCTL_HOME).close();
  expect(fs.readFileSync(file, 'utf8')).toBe(os.hostname());
});
