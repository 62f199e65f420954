import { toLivePin } from '../briefing/pin-info.js';
import { suggestPins } from '../briefing/pin-suggestions.js';
import type { Context } from '../context/context.js';
import type { LivePin, Suggestion } from '../core/pins.js';
import { sync } from '../import/sync.js';
import { listPins } from '../store/pins.js';

export function pins(context: Context): LivePin[] {
  sync(context);
  return listPins(context.store, context.workspace).map(toLivePin);
}

export function suggest(context: Context): Suggestion[] {
  sync(context);
  const { store, workspace } = context;
  return store.read(() => suggestPins(store, workspace));
}
