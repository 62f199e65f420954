import type { Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { parseRef } from '../core/ids.js';
import { recordsByPrefix, type Stored } from '../store/records.js';
import { keysInScope } from '../store/search.js';
import { threadsIn } from '../store/threads.js';
import { ledgerOf, ledgerOfOne } from './ledger.js';
import { lineFilter, partsOf } from './original.js';
import { SERVED } from './saved.js';
import type { Ledger, LedgerOptions, RecoverOptions } from './types.js';

/** A server may share its store with its owner's transcripts. It gives out only what its clients sent. */
export class NotServed extends MemoryctlError {}

export function recoverServed(context: Context, ref: string, options: RecoverOptions): Iterable<Buffer> {
  return lineFilter(options)(partsOf(context.store, servedRecord(context, ref)));
}

export function ledgerServed(context: Context, { ref, limit }: LedgerOptions): Ledger {
  return ref === undefined ? ledgerOf(context, SERVED, limit) : ledgerOfOne(context, servedRecord(context, ref));
}

function servedRecord({ store }: Context, ref: string): Stored {
  const parsed = parseRef(ref);
  const found = parsed?.prefix === 'c' ? recordsByPrefix(store, parsed.hex, ['command'], 1000) : [];
  const served = keysInScope(
    store,
    found.map(({ key }) => key),
    { threads: threadsIn(store, SERVED).map(({ key }) => key) },
  );
  const [first, second] = found.filter(({ key }) => served.has(key));
  if (second) throw new UsageError(`${ref} fits several outputs. Give more digits.`);
  if (first) return first;
  throw new NotServed(`This server has no output ${ref}. Its ledger lists those that it has.`);
}
