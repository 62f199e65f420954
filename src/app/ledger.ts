import type { Context } from '../context/context.js';
import { sync } from '../import/sync.js';
import { buildProjectLedger, buildCommandLedger } from '../runs/ledger.js';
import { collectSpool } from '../runs/spool.js';
import type { Ledger, LedgerOptions } from '../runs/types.js';
import { selectRecord } from '../threads/selectors.js';

/** What the filters did in this project, or to one output. */
export function ledger(context: Context, { ref, all, limit }: LedgerOptions): Ledger {
  if (ref !== undefined) {
    sync(context, { selectors: [ref] });
    return buildCommandLedger(context, selectRecord(context, ref, undefined).stored);
  }
  collectSpool(context);
  return buildProjectLedger(context, all ? undefined : context.workspace, limit);
}
