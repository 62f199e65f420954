// What each tier of tests needs besides Node and git.
import { spawnSync } from 'node:child_process';

/** Each program, and its Debian package. */
const PROGRAMS = {
  system: {
    bash: 'bash',
    bwrap: 'bubblewrap',
    fish: 'fish',
    mount: 'mount',
    nsenter: 'util-linux',
    python3: 'python3',
    script: 'bsdutils',
    setsid: 'util-linux',
    tmux: 'tmux',
    unshare: 'util-linux',
    zsh: 'zsh',
  },
  hosts: {
    bwrap: 'bubblewrap',
    ip: 'iproute2',
    mount: 'mount',
    socat: 'socat',
    tar: 'tar',
    tmux: 'tmux',
    unshare: 'util-linux',
  },
  package: { 'g++': 'g++', make: 'make', python3: 'python3', tar: 'tar', tmux: 'tmux' },
  windows: { ip: 'iproute2', mount: 'mount', tar: 'tar', unshare: 'util-linux', wine: ['wine', 'wine64'] },
};

const succeeds = (program, ...args) => spawnSync(program, args, { stdio: 'ignore' }).status === 0;

/** The programs of a tier that are not on the PATH, and the packages that hold them. */
function findMissing(tier) {
  const programs = Object.keys(PROGRAMS[tier]).filter((name) => !succeeds('sh', '-c', 'command -v "$0"', name));
  return { programs, packages: [...new Set(programs.flatMap((name) => PROGRAMS[tier][name]))] };
}

/** What .ci/run has to install. */
export const listMissingPackages = () => Object.keys(PROGRAMS).flatMap((tier) => findMissing(tier).packages);

/** Throws, naming all that is missing, unless this machine can run the tier. */
export function requireTools(tier) {
  const refuse = (reason) => {
    throw new Error(`The ${tier} tests ${reason} \`npm test\` needs only Node and git.`);
  };
  if (process.platform !== 'linux') refuse('run on Linux only.');
  const { programs, packages } = findMissing(tier);
  if (programs.length > 0)
    refuse(`need ${programs.join(', ')}. On Debian or Ubuntu: apt-get install ${packages.join(' ')}.`);
  if ('unshare' in PROGRAMS[tier] && !succeeds('unshare', '--map-root-user', '--mount', 'true'))
    refuse('need user namespaces, which this system does not give this user (`unshare --map-root-user true` fails).');
}
