import type { Context } from '../context/context.js';
import type { Transcript } from '../hosts/host.js';
import { makeThreadResolver } from '../projects/resolve.js';
import { readImportProgress, readSignatures } from '../store/transcripts.js';
import { listProjectWorkspaces } from '../store/workspaces.js';
import { discoverAll } from '../threads/discover.js';
import { computeSignature, readWriteTime } from './transcripts.js';

export interface Unread {
  /** Those that have changed since their import, less those that the store knows to be of other projects. */
  transcripts: Transcript[];
  /** `cwd` is where the transcript was started. */
  isInProject: (transcript: Transcript, cwd: string) => boolean;
}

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
  const isInProject = (transcript: Transcript, cwd: string): boolean => {
    if (typeof signatures[transcript.host]?.[transcript.id] === 'string') return true;
    return started.includes(resolve(cwd, { readWrittenAt: () => readWriteTime(transcript) }));
  };
  return { transcripts, isInProject };
}
