import type { MergePart } from '../core/records.js';
import type { Source } from './labels.js';

/**
 * A merge is still among the ordered sources only when some of its own sources are missing, or some of it came in a
 * bundle. Its text parts then take their places, each where it stood between the opaque parts.
 */
export function withStandIns(ordered: Source[]): Source[] {
  const sources = [...ordered];
  for (const merged of ordered) {
    const parts = merged.state.merge?.parts;
    if (!parts) continue;
    const placeOf = (part: MergePart): number =>
      part.kind === 'opaque' ? sources.findIndex(({ state }) => state.id === part.id) : -1;
    let trailing = 0;
    parts.forEach((part, at) => {
      if (part.kind !== 'text') return;
      // The receiver's own summaries are among the sources themselves.
      const isOwn = merged.state.merge?.received && part.from === undefined;
      if (isOwn && ordered.some(({ state }) => state.id === part.id && state.kind === 'text')) return;
      // The merge's time is that of its newest source, and would misdate the earlier parts.
      const state = { ...merged.state, text: part.text, at: at === parts.length - 1 ? merged.state.at : null };
      const following = parts.slice(at + 1).map(placeOf);
      const place =
        following.find((each) => each >= 0) ?? Math.max(sources.indexOf(merged), ...parts.map(placeOf)) + ++trailing;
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
