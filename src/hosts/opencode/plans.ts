import type { RecordEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import type { Json } from '../../core/json.js';
import type { PlanStatus } from '../../core/records.js';
import { prosePlanNote, type Identity } from '../notes.js';
import type { Plan } from '../plan-file.js';

/** Where the plan agent may write: `.opencode/plans` in a project, `plans` in the data folder, or `~/.opencode/plan`. */
export const PLAN_FILE = /(?:^|[\\/])\.?opencode[\\/]plans?[\\/][^\\/]+\.md$/;

/** A plan that is being written. `since` is the message from which a later reading must start to know its text. */
export type Draft = Plan & { since?: string };

/** The content of a patch that adds a file. A patch that changes one is not followed. */
export function readAddedFile(patch: string): string | undefined {
  if (!/^\*\*\* Add File: /m.test(patch)) return undefined;
  return [...patch.matchAll(/^\+(.*)$/gm)].map(([, line]) => line).join('\n');
}

/** The tool `plan_exit` of OpenCode 1 asks the user, and fails unless they approve. */
export function* readPlanExit({ text, file }: Draft, identity: Identity, state: Json): Generator<RecordEvent, void> {
  if (!text) return;
  const note = (status: PlanStatus): RecordEvent =>
    prosePlanNote({ ...identity, id: recordId(identity.id, status) }, text, status, file);
  yield note('waiting');
  if (state.status === 'completed') yield note('approved');
  if (state.status === 'error') yield note('rejected');
}
