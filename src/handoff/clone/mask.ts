import type { CloneItem } from '../../core/clone.js';
import type { StateRecord } from '../../core/records.js';
import { maskSecrets } from '../../core/redact.js';
import { compileRepeatMask } from '../../core/repeated-secrets.js';

type Mask = (text: string) => string;

/** Masks a text's own secrets, and those that it repeats from any of the clone's items. */
export function compileCloneMask(items: CloneItem[]): Mask {
  const maskRepeats = compileRepeatMask(items.flatMap((item) => (item.role === 'opaque' ? [] : item.text)));
  return (text) => maskRepeats(maskSecrets(text));
}

/**
 * A clone's items without their secrets. Its file also names the records that it carries; those that were changed are
 * marked as copies, so that they never take the place of the originals.
 */
export function maskItems(items: CloneItem[], mask: Mask): CloneItem[] {
  return items.map((item) => {
    if (item.role === 'opaque') return item;
    const text = mask(item.text);
    if (item.role !== 'user') return { ...item, text };
    const { record } = item;
    const context = record.context && { ...record.context, text: mask(record.context.text) };
    const isChanged = text !== item.text || context?.text !== record.context?.text;
    return isChanged ? { ...item, text, record: { ...record, text, context, copy: true } } : item;
  });
}

/** The state that a clone's file holds beside its items. */
export function maskState(state: StateRecord, mask: Mask): StateRecord {
  const { merge } = state;
  const masked = {
    ...state,
    text: mask(state.text),
    merge: merge && {
      ...merge,
      parts: merge.parts.map((part) => (part.kind === 'text' ? { ...part, text: mask(part.text) } : part)),
      omitted: merge.omitted.map((item) => ({ ...item, text: mask(item.text) })),
    },
  };
  return JSON.stringify(masked) === JSON.stringify(state) ? state : { ...masked, copy: true };
}
