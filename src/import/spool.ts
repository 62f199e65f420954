import fs from 'node:fs';
import { MemoryctlError } from '../core/errors.js';
import { readFirstRecords, MAX_LINE_BYTES } from '../io/json-lines.js';
import { isDatabase } from '../store/snapshot.js';

const MAX_STREAM_BYTES = 1 << 30;

/** Copies a pipe to a file. One that has no end must not fill the disk. */
export async function spoolStream(stream: AsyncIterable<Buffer>, name: string, copy: string): Promise<void> {
  const descriptor = fs.openSync(copy, 'w');
  let total = 0;
  try {
    for await (const chunk of stream) {
      fs.writeFileSync(descriptor, chunk);
      const wasSmall = total <= MAX_LINE_BYTES;
      total += chunk.length;
      if (wasSmall && total > MAX_LINE_BYTES && !isDatabase(copy) && readFirstRecords(copy, 1).length === 0)
        throw new MemoryctlError(`${name} is not JSON Lines, and is over the limit of 64 MiB for other input.`);
      if (total > MAX_STREAM_BYTES)
        throw new MemoryctlError(`${name} is over the limit of 1 GiB for a pipe. Save it to a file, and import that.`);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}
