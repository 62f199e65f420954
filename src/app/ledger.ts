import type { Context } from '../context/context.js';
import { sync } from '../import/sync.js';
import { buildWorkspaceLedger, buildCommandLedger } from '../runs/ledger.js';
import { collectSpool } from '../runs/spool.js';
import type { Ledger, LedgerOptions } from '../runs/types.js';
import { selectRecord } from '../threads/selectors.js';

/** What the filters did in this workspace, or to one output. */
export function ledger(context: Context, { ref, all, limit }: LedgerOptions): Ledger {
  if (ref !== undefined) {
    sync(context, { selectors: [ref] });
    return buildCommandLedger(context, selectRecord(context, ref, undefined).stored);
  }
  collectSpool(context);
  return buildWorkspaceLedger(context, all ? undefined : context.workspace, limit);
}
