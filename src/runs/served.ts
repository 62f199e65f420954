import type { Context } from '../context/context.js';
import { MemoryctlError, UsageError } from '../core/errors.js';
import { parseRef } from '../core/ids.js';
import { recordsByPrefix, type Stored } from '../store/records.js';
import { keysInScope } from '../store/search.js';
import { listThreadKeys } from '../store/thread-keys.js';
import { buildCommandLedger, buildProjectLedger } from './ledger.js';
import { lineFilter, readOriginalParts } from './original.js';
import { SERVED } from './save-run.js';
import type { Ledger, LedgerOptions, RecoverOptions } from './types.js';

/** A server's store may also hold its owner's transcripts. It returns only the outputs that its clients sent. */
export class NotServed extends MemoryctlError {}

export function recoverServed(context: Context, ref: string, options: RecoverOptions): Iterable<Buffer> {
  return lineFilter(options)(readOriginalParts(context.store, requireServedRecord(context, ref)));
}

export function ledgerServed(context: Context, { ref, limit }: LedgerOptions): Ledger {
  return ref === undefined
    ? buildProjectLedger(context, SERVED, limit)
    : buildCommandLedger(context, requireServedRecord(context, ref));
}

function requireServedRecord({ store }: Context, ref: string): Stored {
  const parsed = parseRef(ref);
  const found = parsed?.prefix === 'c' ? recordsByPrefix(store, parsed.hex, ['command'], 1000) : [];
  const keys = found.map(({ key }) => key);
  const served = keysInScope(store, keys, { threads: listThreadKeys(store, SERVED) });
  const [first, second] = found.filter(({ key }) => served.has(key));
  if (second) throw new UsageError(`${ref} fits several outputs. Give more digits.`);
  if (first) return first;
  throw new NotServed(`This server has no output ${ref}. Its ledger lists those that it has.`);
}
