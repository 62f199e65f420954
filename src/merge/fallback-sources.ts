import type { MergePart } from '../core/records.js';
import type { Source } from './labels.js';

/**
 * Replaces each earlier merge among the sources by its text parts, in their places between the encrypted parts. Such a
 * merge is a source only when some of its own sources are missing, or some of it came in a bundle.
 */
export function insertFallbackSources(ordered: Source[]): Source[] {
  const sources = [...ordered];
  for (const merged of ordered) {
    const parts = merged.state.merge?.parts;
    if (!parts) continue;
    const findPlace = (part: MergePart): number =>
      part.kind === 'opaque' ? sources.findIndex(({ state }) => state.id === part.id) : -1;
    let trailing = 0;
    parts.forEach((part, at) => {
      if (part.kind !== 'text') return;
      // Skips the receiver's own summaries, which are sources already.
      const isOwn = merged.state.merge?.received && part.from === undefined;
      if (isOwn && ordered.some(({ state }) => state.id === part.id && state.kind === 'text')) return;
      // The merge's time is that of its newest source, and would misdate the earlier parts.
      const state = { ...merged.state, text: part.text, at: at === parts.length - 1 ? merged.state.at : null };
      const nextOpaque = parts
        .slice(at + 1)
        .map(findPlace)
        .find((each) => each >= 0);
      if (nextOpaque === undefined) trailing++;
      const place = nextOpaque ?? Math.max(sources.indexOf(merged), ...parts.map(findPlace)) + trailing;
      sources.splice(place, 0, {
        state,
        label: part.label,
        thread: part.from ?? merged.thread,
        relayed: part.from !== undefined,
      });
    });
    sources.splice(sources.indexOf(merged), 1);
  }
  return sources;
}
