/** Cheap questions about transcripts that are not imported yet. There may be thousands, and nothing here writes. */
import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { ignoreErrors } from '../core/errors.js';
import type { Transcript } from '../hosts/host.js';
import { requireHost } from '../hosts/index.js';
import { readBytes } from '../io/chunks.js';
import { makeThreadResolver } from '../projects/resolve.js';
import { findTranscriptWorkspace, readImportProgress, readSignatures } from '../store/transcripts.js';
import { listProjectWorkspaces } from '../store/workspaces.js';
import { discoverAll } from '../threads/discover.js';
import { computeSignature, readWriteTime } from './transcripts.js';

export interface Unread {
  /** Those that have changed since their import, less those that the store knows to be of other projects. */
  transcripts: Transcript[];
  /** Reads the folder in which a transcript was started. Undefined if that is not of this project. */
  findFolder: (transcript: Transcript) => string | undefined;
}

const [FIRST_BYTES, LAST_BYTES] = [64 << 10, 8 << 10];
const TIMESTAMP = /"timestamp": ?"(\d{4}-[\d-]{5}T[\d:.]+Z)"/g;

/** As `listStale`, but it opens no transcript, so that its caller can stop after the first few. */
export function listUnread(context: Context): Unread {
  const { store, workspace } = context;
  const started = listProjectWorkspaces(store, workspace);
  const signatures: Record<string, Record<string, string | null>> = {};
  const transcripts = discoverAll(context).filter((each) => {
    signatures[each.host] ??= readSignatures(store, each.host, { started, workspace });
    const known = signatures[each.host]?.[each.id];
    if (known === null) return false;
    const last = known ?? readImportProgress(store, each).signature;
    return !last || last !== computeSignature(each);
  });
  const resolve = makeThreadResolver(store);
  const findFolder = (transcript: Transcript): string | undefined => {
    const cwd = requireHost(transcript.host).readCwd(transcript);
    if (cwd === undefined) return undefined;
    const readWrittenAt = (): number => readWriteTime(transcript);
    const found = findTranscriptWorkspace(store, transcript) ?? resolve(cwd, { readWrittenAt });
    return started.includes(found) ? cwd : undefined;
  };
  return { transcripts, findFolder };
}

/** The latest time in a transcript's last lines, else Infinity. A copied or restored file is newer than its content. */
export function readLastTime(transcript: Transcript): number {
  const times = Array.from(readEnd(transcript, 'last').matchAll(TIMESTAMP), ([, time = '']) => Date.parse(time));
  return Math.max(0, ...times) || Infinity;
}

/** Hosts record the branch in a transcript's first line, or in every line. */
export function mayNameBranch(transcript: Transcript, branch: string): boolean {
  return (['last', 'first'] as const).some((end) => readEnd(transcript, end).includes(JSON.stringify(branch)));
}

/** Empty for a thread that shares its file with others. */
function readEnd({ files, stamp }: Transcript, end: 'first' | 'last'): string {
  const file = files.at(-1) ?? '';
  const read = (): Buffer =>
    end === 'first'
      ? readBytes(file, 0, FIRST_BYTES)
      : readBytes(file, Math.max(0, fs.statSync(file).size - LAST_BYTES), LAST_BYTES);
  return (stamp === undefined ? ignoreErrors(read)?.toString() : undefined) ?? '';
}
