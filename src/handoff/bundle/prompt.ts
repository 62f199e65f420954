import type { Bundle } from '../../formats/bundle/schema.js';
import { note } from '../wording.js';
import { bundleGuest } from './items.js';

export const PROMPT_TITLE = '# Handoff from another agent';

/** A bundle as Markdown to paste into any agent: what a clone of it would hold, as one text. */
export function promptOf(bundle: Bundle): string {
  const guest = bundleGuest(bundle);
  const items = [...guest.content(Number.MAX_SAFE_INTEGER, false).items, note(guest.role)];
  return `${[PROMPT_TITLE, ...items.flatMap((item) => ('text' in item ? item.text : []))].join('\n\n')}\n`;
}
