import { allowWrites, type Context } from '../context/context.js';
import { listLinks, saveLink, type KnownWorkspace } from '../store/projects.js';
import { hasCommit } from '../workspace/identity.js';
import { hashRemote } from '../workspace/remote.js';
import { areClones, isSameFolder, shareRoot } from './group.js';
import { isGone } from './observe.js';

/**
 * Lets a repository take over from the relatives that are gone, as after a move to another disk. It must have their last
 * known commit, which another project from the same template has not. Each is taken over once, and compared once.
 */
export function adoptMoved(context: Context, here: KnownWorkspace, relatives: KnownWorkspace[]): void {
  const { store, env } = context;
  const hasFittingRemote = ({ remote, folder }: KnownWorkspace): boolean =>
    remote === here.remote || (remote === null && here.remote === hashRemote(folder, folder));
  // One that was gone before its roots were read is known by its last commit alone.
  const mayBeAncestor = (each: KnownWorkspace): boolean =>
    shareRoot(each, here) || (!each.rootsRead && each.tip !== null);
  const candidates = relatives.filter(
    (each) =>
      mayBeAncestor(each) &&
      !isSameFolder(each, here) &&
      !areClones(each, here) &&
      hasFittingRemote(each) &&
      isGone(each),
  );
  const links = candidates.length > 0 ? listLinks(store) : [];
  for (const { workspace, tip } of candidates) {
    const isSettled = links.some(
      (link) => link.workspace === workspace && (link.kind === 'moved' || link.other === here.workspace),
    );
    if (isSettled || !allowWrites(context)) continue;
    const kind = tip === null || hasCommit(here.workspace, tip, env) ? 'moved' : 'compared';
    store.write(() => saveLink(store, { workspace, other: here.workspace, kind }));
  }
}
