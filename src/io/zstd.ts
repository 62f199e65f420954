import { Decompress } from 'fzstd';
import { errorMessage } from '../core/errors.js';

/** Input is decompressed in pieces of this size. The whole output of one piece is buffered in memory. */
export const ZSTD_PIECE_BYTES = 1 << 14;
const MAX_PIECE_OUTPUT = 96 << 20;
/** The output is limited to `BASE_OUTPUT` bytes plus `MAX_RATIO` bytes for each byte of input. */
const [BASE_OUTPUT, MAX_RATIO] = [64 << 20, 500];
/** The decoder holds the whole window, and moves it for each block. Only `--long` and `--ultra` pass 8 MiB. */
const MAX_WINDOW = 32 << 20;
const UNPACK_HINT = 'if you trust it, unpack it with zstd -d and import that';

export class ZstdError extends Error {}

export function* decompress(pieces: Iterable<Buffer>): Generator<Buffer, void> {
  const ready: Buffer[] = [];
  let allowance = BASE_OUTPUT;
  let pieceOutput = 0;
  const stream = new Decompress((block) => {
    allowance -= block.length;
    pieceOutput += block.length;
    if (allowance < 0 || pieceOutput > MAX_PIECE_OUTPUT)
      throw new ZstdError(`the compressed data expands past the limit of ${MAX_RATIO} times its size; ${UNPACK_HINT}`);
    if (windowSize(stream) > MAX_WINDOW)
      throw new ZstdError(`the compressed data needs a window over the limit of 32 MiB; ${UNPACK_HINT}`);
    ready.push(Buffer.from(block.buffer, block.byteOffset, block.length));
  });
  const push = (piece: Uint8Array, last: boolean): Buffer[] => {
    allowance += piece.length * MAX_RATIO;
    pieceOutput = 0;
    try {
      stream.push(piece, last);
    } catch (error) {
      throw error instanceof ZstdError
        ? error
        : new ZstdError(`the compressed data is damaged (${errorMessage(error)})`);
    }
    return ready.splice(0);
  };
  for (const piece of pieces) yield* push(piece, false);
  yield* push(new Uint8Array(), true);
}

/** Reads the window size from fzstd's private state before the window is filled. fzstd has no option to limit it. */
function windowSize(stream: Decompress): number {
  return (stream as unknown as { s?: { e?: number } }).s?.e ?? 0;
}
