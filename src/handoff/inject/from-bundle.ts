import type { Context } from '../../context/context.js';
import { toInjectedState } from '../../core/injection.js';
import type { InjectedState } from '../../core/records.js';
import { textState } from '../../core/state.js';
import { byteLength } from '../../core/tokens.js';
import { buildOpaqueState, formatSender } from '../../formats/bundle/records.js';
import type { Bundle, BundlePart } from '../../formats/bundle/schema.js';
import { quoteWord } from '../../io/command-text.js';
import { dropKnownPins, listPins } from '../../store/pins.js';
import { bundleAsForeignMemory } from '../bundle/items.js';
import { importBundle, openBundle } from '../bundle/open.js';
import { dropKnownContent, receivedState } from '../bundle/received.js';
import { saveMerge } from '../create-merge.js';
import { lastLines } from '../parts.js';
import type { Source } from './types.js';

/** The most that a bundle's summaries get of the room that its fixed notes leave. The rest is for its turns. */
const SUMMARY_SHARE = 0.6;

/** A bundle's parts, and as one more state all else that it says: the sender's messages, work and evidence. */
export function bundleAsSource(context: Context, name: string): Source {
  const bundle = openBundle(context, name);
  const rest = receivedState(bundle);
  const layOut: Source['layOut'] = ({ thread, known, readsOpaque, bytes }) => {
    const ids = bundle.parts.map(({ id }) => id);
    if (known.has(rest.id)) return { states: [], items: [], skipped: [...ids, rest.id] };
    const unseen = thread ? dropKnownContent(context, bundle, { thread, state: undefined }) : bundle;
    const parts = unseen.parts.filter(({ id }) => !known.has(id));
    const pins = dropKnownPins(context.store, bundle.pins ?? [], listPins(context.store, context.workspace));
    const memory = bundleAsForeignMemory(fitSummaries({ ...unseen, parts, pins }, bytes));
    return {
      states: [...parts.map(describePart), toInjectedState(rest, `the handoff of ${formatSender(bundle)}`)],
      skipped: ids.filter((id) => !parts.some((part) => part.id === id)),
      items: memory.layOut(Math.max(bytes, memory.minBytes), readsOpaque).items,
      save: () => {
        importBundle(context, bundle, name);
        saveMerge(context, rest);
      },
    };
  };
  return { name: quoteWord(name), layOut };
}

/** Cuts the text parts to their newest lines, if they are too long. `recall` finds the rest in the imported bundle. */
function fitSummaries(bundle: Bundle, bytes: number): Bundle {
  const total = bundle.parts.reduce((sum, part) => sum + (part.kind === 'text' ? byteLength(part.text) : 0), 0);
  const room = Math.max(0, bytes - (bundleAsForeignMemory(bundle).minBytes - total)) * SUMMARY_SHARE;
  if (total <= room) return bundle;
  const fit = (text: string): string => lastLines(text, (byteLength(text) * room) / total);
  return {
    ...bundle,
    parts: bundle.parts.map((part) => (part.kind === 'text' ? { ...part, text: fit(part.text) } : part)),
  };
}

function describePart(part: BundlePart): InjectedState {
  const state = part.kind === 'opaque' ? buildOpaqueState(part) : { ...textState(part.text), id: part.id, at: null };
  return toInjectedState(state, `${part.from} ${part.label}`);
}
