/** What the hosts' clone formats share. */
import type { CloneItem, ClonePlan } from '../core/clone.js';
import type { Json } from '../core/json.js';
import { joinCommands } from '../io/command-text.js';
import { realPath } from '../io/files.js';

/** Without a reply at its end, a clone's last message would look like an unanswered request. */
export const CLOSING_REPLY = 'Context restored. I will wait for your next message.';

export function listTextItems(plan: Pick<ClonePlan, 'items'>): Exclude<CloneItem, { role: 'opaque' }>[] {
  return plan.items.filter((item) => item.role !== 'opaque');
}

/** The shell command that runs `commands` in `folder`, for a user whose working directory is `from`. */
export function buildResumeCommand(folder: string, from: string, ...commands: string[][]): string {
  return joinCommands(commands, realPath(folder) === realPath(from) ? undefined : folder);
}

/** The last record, its parent, and so on up to the root. A cycle ends the list. */
export function listAncestry(records: Json[], idKey: string, parentKey: string): Json[] {
  const nodes = new Map(records.map((record) => [record[idKey], record]));
  const ancestry: Json[] = [];
  for (let node = records.at(-1); node && nodes.delete(node[idKey]); node = nodes.get(node[parentKey]))
    ancestry.push(node);
  return ancestry;
}
