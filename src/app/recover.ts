import { describePin } from '../briefing/pin-info.js';
import type { Context } from '../context/context.js';
import { formatRef } from '../core/ids.js';
import { pinLabel } from '../core/pins.js';
import { maskStream } from '../core/redact-stream.js';
import { sync } from '../import/sync.js';
import { lineFilter, readOriginalParts } from '../runs/original.js';
import { recoverRemotely } from '../runs/remote.js';
import type { RecoverOptions } from '../runs/types.js';
import { selectRecord } from '../threads/selectors.js';

/**
 * Streams a record's original: a command's output, an edit's patch, an opaque item, or else its text. With `masked`,
 * a local one is masked before `lines` and `grep` choose from it, so that neither can reach or probe a secret.
 */
export async function* recover(
  context: Context,
  ref: string,
  options: RecoverOptions,
  masked = false,
): AsyncGenerator<Uint8Array, void> {
  const narrow = lineFilter(options);
  if (options.remote !== undefined) return yield* recoverRemotely(context.env, options.remote, ref, options);
  sync(context, { threads: [options.thread], selectors: [ref] });
  const { stored } = selectRecord(context, ref, options.thread);
  const { record } = stored;
  if (record.type === 'command' && record.cutByHost)
    context.warn(`The host had already cut the output of ${formatRef(record)}. This is all that it saved.`);
  if (record.copy && !(record.type === 'state' && record.kind === 'opaque'))
    context.warn(`${formatRef(record)} came in a bundle, masked and perhaps shortened. Its sender has the original.`);
  if (record.type === 'command' && record.running)
    context.warn(`${formatRef(record)} was not seen to end. This is its output so far.`);
  const pin = describePin(context.store, record);
  // This is printed outside a frame, so it names the replacement and does not quote it.
  if (pin && (pin.status !== 'live' || pin.by === 'agent'))
    context.warn(`${formatRef(record)}: ${pinLabel(pin)}.${pin.current ? ` See ${pin.current.ref} instead.` : ''}`);
  const parts = readOriginalParts(context.store, stored);
  yield* narrow(masked ? maskStream(parts) : parts);
}
