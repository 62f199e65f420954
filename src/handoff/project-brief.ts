import { renderProjectBrief } from '../briefing/project-brief.js';
import type { Context } from '../context/context.js';
import { identifyProject } from '../import/identify.js';
import { findLatestThreads, type LatestOptions } from '../import/latest-threads.js';
import { isExcluded } from '../projects/exclusions.js';
import { mayBeReplaced } from '../projects/observe.js';
import { unlessLocked } from '../store/open.js';
import { listPins } from '../store/pins.js';
import { readBranch } from '../workspace/locate.js';

/**
 * The text of the project brief for the context's folder, or only its pins if `latest` is absent. Empty if there is
 * nothing to tell. It imports nothing, and hardly waits for a writer of the store.
 */
export function buildProjectBrief(context: Context, bytes: number, latest?: LatestOptions): string {
  const { store, cwd } = context;
  if (!context.synced) unlessLocked(store, () => identifyProject(context));
  return store.read(() => {
    // If the store was locked, what it has for this path may still be an earlier project's.
    if (isExcluded(store, cwd) || mayBeReplaced(store, context.workspace)) return '';
    const pins = listPins(store, context.workspace);
    const threads = latest ? findLatestThreads(context, latest) : [];
    return renderProjectBrief({ pins, threads, branch: readBranch(cwd), bytes, now: Date.now() });
  });
}
