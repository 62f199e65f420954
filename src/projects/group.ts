/** The rules that decide which workspaces are one project. */
import type { KnownWorkspace, Link } from '../store/projects.js';

type Identity = Pick<KnownWorkspace, 'folderId' | 'gitId' | 'remote' | 'roots'>;

/**
 * Maps each workspace to its project. Projects are worked out afresh after every change, so a copy of a template leaves
 * the template's project as soon as it gets a remote of its own. Workspaces that the user set apart never join.
 */
export function groupWorkspaces(workspaces: KnownWorkspace[], links: Link[]): Map<string, string> {
  const projects = new Map(workspaces.map(({ workspace }) => [workspace, workspace]));
  const listPairs = (kind: Link['kind']): [string, string][] =>
    links.filter((link) => link.kind === kind).map(({ workspace, other }) => [workspace, other]);
  const renames = findPairs(
    workspaces.toSorted((a, b) => a.seenAt - b.seenAt),
    'folderId',
    isSameFolder,
  );
  // A copy has no claim on a folder that turns out to have been renamed, or to have another remote.
  const renamed = new Set(renames.map(([before]) => before));
  const remotes = new Map(workspaces.map(({ workspace, remote }) => [workspace, remote]));
  const moves = listPairs('moved').filter(
    ([from, to]) => !renamed.has(from) && (remotes.get(from) ?? remotes.get(to)) === remotes.get(to),
  );
  const apart = listPairs('apart');
  for (const pair of [...renames, ...listPairs('linked'), ...moves, ...findPairs(workspaces, 'remote', areClones)]) {
    const [one, other] = pair.map((workspace) => projects.get(workspace));
    if (one === undefined || other === undefined || one === other) continue;
    if (apart.some((ends) => [one, other].every((project) => ends.some((end) => projects.get(end) === project))))
      continue;
    for (const [workspace, project] of projects) if (project === other) projects.set(workspace, one);
  }
  return projects;
}

/** One folder, before and after a rename. A repository that was made anew inside it does not count. */
export function isSameFolder(one: Identity, other: Identity): boolean {
  const hasSameGit = one.gitId === null || other.gitId === null || one.gitId === other.gitId;
  return one.folderId !== null && one.folderId === other.folderId && hasSameGit;
}

/** They share a remote and a root commit. The remote alone decides if the roots of one are unknown. */
export function areClones(one: Identity, other: Identity): boolean {
  return one.remote !== null && one.remote === other.remote && (!one.roots || !other.roots || shareRoot(one, other));
}

export function shareRoot(one: Identity, other: Identity): boolean {
  return one.roots?.some((root) => other.roots?.includes(root)) ?? false;
}

/** The pairs that pass the test, among the workspaces that agree in `field`. Each pair keeps the list's order. */
function findPairs(
  workspaces: KnownWorkspace[],
  field: 'folderId' | 'remote',
  test: (one: Identity, other: Identity) => boolean,
): [string, string][] {
  const seen = new Map<string | null, KnownWorkspace[]>();
  return workspaces.flatMap((later) => {
    if (later[field] === null) return [];
    const earlier = seen.get(later[field]) ?? [];
    seen.set(later[field], [...earlier, later]);
    return earlier
      .filter((each) => test(each, later))
      .map((each): [string, string] => [each.workspace, later.workspace]);
  });
}
