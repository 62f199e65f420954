import { compress, init } from '@bokuweb/zstd-wasm';

await init();

/** Compresses with the reference library, built as WebAssembly. Node 20 has no zstd of its own. */
export const zstd = (input) => Buffer.from(compress(Buffer.from(input)));
