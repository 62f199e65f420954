import type { CloneItem } from '../../core/clone.js';
import type { StateRecord } from '../../core/records.js';
import { maskSecrets } from '../../core/redact.js';

/**
 * A clone's items without their secrets. Its file also names the records that it carries; those that were changed are
 * marked as copies, so that they never take the place of the originals.
 */
export function maskItems(items: CloneItem[]): CloneItem[] {
  return items.map((item) => {
    if (item.role === 'opaque') return item;
    const text = maskSecrets(item.text);
    if (item.role !== 'user') return { ...item, text };
    const { record } = item;
    const context = record.context && { ...record.context, text: maskSecrets(record.context.text) };
    const isChanged = text !== item.text || context?.text !== record.context?.text;
    return isChanged ? { ...item, text, record: { ...record, text, context, copy: true } } : item;
  });
}

/** The state that a clone's file holds beside its items. */
export function maskState(state: StateRecord): StateRecord {
  const { merge } = state;
  const masked = {
    ...state,
    text: maskSecrets(state.text),
    merge: merge && {
      ...merge,
      parts: merge.parts.map((part) => (part.kind === 'text' ? { ...part, text: maskSecrets(part.text) } : part)),
      omitted: merge.omitted.map((item) => ({ ...item, text: maskSecrets(item.text) })),
    },
  };
  return JSON.stringify(masked) === JSON.stringify(state) ? state : { ...masked, copy: true };
}
