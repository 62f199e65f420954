/** Confinement on macOS, by `sandbox-exec`. */
import fs from 'node:fs';
import path from 'node:path';
import { foldersBetween, type Limits, type Sandbox } from './limits.js';

/**
 * Without a template, macOS's mktemp uses the user's shared temporary folder whatever TMPDIR says. That folder stays
 * closed, so this script comes first on the PATH and supplies a template in the private one.
 */
const MKTEMP = `#!/bin/sh
flags= prefix=tmp named=
for word; do
  if [ -n "$named" ]; then prefix=$word named=; continue; fi
  case $word in
    -[dqu] | -[dqu][dqu] | --directory | --quiet | --dry-run) flags="$flags $word" ;;
    -t) named=1 ;;
    -[dqu]t) flags="$flags \${word%t}" named=1 ;;
    *) exec /usr/bin/mktemp "$@" ;;
  esac
done
exec /usr/bin/mktemp $flags "$TMPDIR/$prefix.XXXXXXXXXX"
`;

export function seatbelt(limits: Limits): Sandbox {
  const [temp, programs] = [path.join(limits.scratch, 'tmp'), path.join(limits.scratch, 'bin')];
  fs.mkdirSync(programs);
  fs.writeFileSync(path.join(programs, 'mktemp'), MKTEMP, { mode: 0o700 });
  return { prefix: ['/usr/bin/sandbox-exec', '-p', writeProfile(limits, temp), '--'], temp, programs };
}

/** The last matching rule wins. */
function writeProfile({ root, guarded, network }: Limits, temp: string): string {
  const match = (kind: 'subpath' | 'literal', paths: string[]): string =>
    [...new Set(paths)].map((each) => `(${kind} ${JSON.stringify(each)})`).join(' ');
  const services = [
    'com.apple.system.opendirectoryd.libinfo',
    ...(network
      ? ['com.apple.SecurityServer', 'com.apple.trustd.agent', 'com.apple.SystemConfiguration.DNSConfiguration']
      : []),
  ];
  // Rules match by path, so a guarded file could be changed after a folder above it was moved, or be brought in with one.
  const parents = [root, ...guarded.flatMap((each) => foldersBetween(root, each))];
  return [
    '(version 1) (deny default)',
    '(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem)',
    '(allow signal process-info* (target same-sandbox))',
    `(allow mach-lookup ${services.map((name) => `(global-name "${name}")`).join(' ')})`,
    '(allow file-write-data (literal "/dev/null") (literal "/dev/stdout") (literal "/dev/stderr") (subpath "/dev/fd"))',
    `(allow file-write* ${match('subpath', [root, temp])})`,
    `(deny file-write* ${match('subpath', guarded)})`,
    `(deny file-write-unlink file-write-create ${match('literal', parents)})`,
    ...(network
      ? ['(allow system-socket) (allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))']
      : []),
  ].join('\n');
}
