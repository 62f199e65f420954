/** Finds a few facts in a transcript's raw bytes. Parsing even one line of each of hundreds takes too long for a hook. */
import fs from 'node:fs';
import { str, tryParse } from '../core/json.js';
import { withDescriptor } from '../io/files.js';
import type { Transcript } from './host.js';

/** What is absent could not be found this way. */
export interface Peek {
  /** The first folder that it names. */
  cwd?: string;
  /** The latest time in its last lines. A copied or restored file is newer than its content. */
  lastAt?: number;
  /** False if it was not on the branch. Hosts record that in the first line, or in every line. */
  mayBeOnBranch: boolean;
}

const [FIRST_BYTES, LAST_BYTES] = [48 << 10, 4 << 10];
const CWD_KEY = '"cwd":';
const MAX_PATH_BYTES = 1024;
// Inside a JSON string a quotation mark is escaped, so these match only real keys.
const STRING = /^ ?("(?:[^"\\]|\\.)*")/;
const TIMESTAMP = /"timestamp": ?"\d{4}-[\d-]{5}T[\d:.]+Z/g;

const buffer = Buffer.allocUnsafeSlow(FIRST_BYTES);

export function peek({ files, stamp, cwd }: Transcript, branch: string | undefined): Peek {
  if (stamp !== undefined) return { cwd, mayBeOnBranch: false };
  // The end of `branch` and of `gitBranch`.
  const keyed = branch === undefined ? [] : ['ranch":', 'ranch": '].map((key) => key + JSON.stringify(branch));
  return withDescriptor(files.at(-1) ?? '', 'r', (descriptor) => {
    const read = (from: number, bytes: number): Buffer =>
      buffer.subarray(0, fs.readSync(descriptor, buffer, 0, bytes, from));
    const namesBranch = (bytes: Buffer): boolean => keyed.some((text) => bytes.includes(text));
    const first = read(0, FIRST_BYTES);
    const found = { cwd: cwd ?? findCwd(first), mayBeOnBranch: namesBranch(first) };
    const last = read(Math.max(0, fs.fstatSync(descriptor).size - LAST_BYTES), LAST_BYTES);
    const time = last.toString('latin1').match(TIMESTAMP)?.sort().at(-1);
    return {
      ...found,
      lastAt: Date.parse(time?.split('"')[3] ?? '') || undefined,
      mayBeOnBranch: found.mayBeOnBranch || namesBranch(last),
    };
  });
}

function findCwd(bytes: Buffer): string | undefined {
  const at = bytes.indexOf(CWD_KEY);
  const rest = at < 0 ? '' : bytes.toString('utf8', at + CWD_KEY.length, at + MAX_PATH_BYTES);
  return str(tryParse(STRING.exec(rest)?.[1]));
}
