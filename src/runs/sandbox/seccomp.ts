/** For each `process.arch`: the kernel's audit number and two system call numbers. */
const ARCHITECTURES: Record<string, { audit: number; socket: number; socketpair: number } | undefined> = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53 },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199 },
};

const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06];
const [CALL, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [ALLOW, REFUSE] = [0x7fff0000, 0x00050001];
const [AF_UNIX, AF_VSOCK, IO_URING_SETUP, X32_CALLS] = [1, 40, 425, 0x40000000];
/** Set in SOCK_DGRAM and SOCK_RAW. A pair of those can be pointed at any socket, while a pair of streams cannot. */
const DATAGRAM_BIT = 2;

/**
 * A seccomp program that refuses new Unix and VM sockets. Neither a read-only mount nor a network namespace stops a
 * connection to one, and Docker, D-Bus or tmux would run anything for whoever connects. Undefined on other processors.
 */
export function socketFilter(): Buffer | undefined {
  const known = ARCHITECTURES[process.arch];
  if (!known) return undefined;
  // An operation, its operand, and how many instructions to skip if it holds and if it does not.
  const program: [number, number, number?, number?][] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, known.audit, 0, 11],
    [LOAD, CALL],
    [IF_AT_LEAST, X32_CALLS, 9, 0],
    [IF_EQUAL, IO_URING_SETUP, 8, 0], // it can open sockets without the call
    [IF_EQUAL, known.socketpair, 0, 2],
    [LOAD, SECOND_ARGUMENT],
    [IF_ANY_BIT, DATAGRAM_BIT, 5, 4],
    [IF_EQUAL, known.socket, 0, 3],
    [LOAD, FIRST_ARGUMENT],
    [IF_EQUAL, AF_UNIX, 2, 0],
    [IF_EQUAL, AF_VSOCK, 1, 0],
    [RETURN, ALLOW],
    [RETURN, REFUSE],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([operation, operand, ifTrue = 0, ifFalse = 0], index) => {
    bytes.set([operation, 0, ifTrue, ifFalse], index * 8);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  });
  return bytes;
}
