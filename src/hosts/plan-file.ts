import type { RecordEvent } from '../core/events.js';
import { recordId } from '../core/ids.js';
import { objects, str, type Json } from '../core/json.js';
import { prosePlanNote, type Identity } from './notes.js';

/** A thread's plan in prose, as far as the transcript has shown it. It is saved in a cursor. */
export interface Plan {
  file?: string;
  /** Absent when an edit could not be followed. */
  text?: string;
}

/**
 * Applies a write or an edit to the plan's text, and yields the result as a draft. The file itself is never read: it
 * holds only the last version, and hosts reuse it for the next plan.
 */
export function* editPlan(
  plan: Plan,
  identity: Identity,
  file: string,
  input: Json,
  before?: string,
): Generator<RecordEvent, void> {
  const known = before ?? ((plan.file ?? file) === file ? plan.text : undefined);
  plan.file = file;
  plan.text = str(input.content) ?? (input.edits ? objects(input.edits) : [input]).reduce(applyEdit, known);
  if (plan.text?.trim())
    yield prosePlanNote({ ...identity, id: recordId(identity.id, 'draft') }, plan.text, 'draft', file);
}

function applyEdit(text: string | undefined, edit: Json): string | undefined {
  const [from, to] = [str(edit.old_string), str(edit.new_string)];
  if (!from || to === undefined || !text?.includes(from)) return undefined;
  return edit.replace_all === true || edit.allow_multiple === true
    ? text.split(from).join(to)
    : text.replace(from, () => to);
}
