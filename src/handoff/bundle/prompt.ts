import type { Bundle } from '../../formats/bundle/schema.js';
import { note } from '../wording.js';
import { bundleAsForeignMemory } from './items.js';

export const PROMPT_TITLE = '# Handoff from another agent';

/** A bundle as Markdown to paste into any agent: what a clone of it would hold, as one text. */
export function renderPrompt(bundle: Bundle): string {
  const memory = bundleAsForeignMemory(bundle);
  const items = [...memory.layOut(Number.MAX_SAFE_INTEGER, false).items, note(memory.roleNote)];
  return `${[PROMPT_TITLE, ...items.flatMap((item) => ('text' in item ? item.text : []))].join('\n\n')}\n`;
}
