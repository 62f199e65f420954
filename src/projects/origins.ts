import fs from 'node:fs';
import type { Origin } from '../core/workspace-name.js';
import { findKnownWorkspace, saveKnownWorkspace } from '../store/projects.js';
import type { Store } from '../store/store.js';
import { hashRemote } from '../workspace/remote.js';

/**
 * Call inside a transaction. For a workspace that was gone before it was seen, keeps what a transcript says of its
 * repository, so that a clone with that remote and commit can take it over.
 */
export function recordOrigin(store: Store, workspace: string, readOrigin: () => Origin | undefined): void {
  const known = fs.existsSync(workspace) ? undefined : findKnownWorkspace(store, workspace);
  const origin = known && !known.seenAt && known.remote === null && known.replacedAt === null && readOrigin();
  // Unknown roots would let the remote decide alone.
  if (origin)
    saveKnownWorkspace(store, { ...known, remote: hashRemote(origin.url, workspace), roots: [], tip: origin.commit });
}
