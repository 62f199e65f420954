/** Node closes low descriptors in its children unless it is told to pass them on. These functions find those to pass. */
import fs from 'node:fs';
import { ignoreErrors } from '../core/errors.js';

/**
 * The descriptors above 2 that this process inherited. Call it before any file or stream is opened.
 * Node opens an event queue first, so every lower descriptor is inherited. Its others are more queues, and pipes of
 * which it holds both ends. Only Linux shows which ends belong together, so elsewhere no higher pipe is listed.
 */
export function listInheritedDescriptors(): number[] {
  const open = (ignoreErrors(() => fs.readdirSync('/dev/fd')) ?? [])
    .map(Number)
    .filter((fd) => fd > 2)
    .flatMap((fd) => ignoreErrors(() => ({ fd, stats: fs.fstatSync(fd), link: fs.lstatSync(`/dev/fd/${fd}`) })) ?? []);
  const queues = open.filter(({ stats }) => isEventQueue(stats)).map(({ fd }) => fd);
  const firstQueue = queues.length > 0 ? Math.min(...queues) : 0;
  const inherited = open.filter(({ fd, stats, link }) => {
    if (fd < firstQueue) return true;
    if (!stats.isFIFO()) return !queues.includes(fd);
    // The mode of the link tells the reading end from the writing end.
    const hasBothEnds = open.some((other) => other.stats.ino === stats.ino && other.link.mode !== link.mode);
    return process.platform === 'linux' && !hasBothEnds;
  });
  return inherited.map(({ fd }) => fd);
}

/** The open descriptors that arguments name, such as the `/dev/fd/11` of zsh's `<(...)`. */
export function listNamedDescriptors(argv: string[]): number[] {
  const matches = argv.map((word) => /\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(word));
  return matches.flatMap((match) => (match && fs.existsSync(match[0]) ? Number(match[1]) : []));
}

/** Linux gives a queue no file type. macOS shows it as a FIFO without permissions. */
function isEventQueue({ mode }: fs.Stats): boolean {
  return (mode & fs.constants.S_IFMT) === 0 || mode === fs.constants.S_IFIFO;
}
