import { formatRef } from '../core/ids.js';
import type { CommandRecord, Verdict } from '../core/records.js';
import { count, grouped } from '../core/tokens.js';
import { describeExitStatus } from '../evidence/command-output.js';
import { MAX_FAILURES, type Filtered } from '../filters/filter.js';

/** The run that a receipt describes. */
export interface ReceiptRun {
  record: CommandRecord;
  verdict: Verdict;
  earlier?: PreviousFailure;
  /** The server that holds the original. */
  remote?: string;
}

/** The earlier failed run that a new run is compared with. */
export interface PreviousFailure {
  ref: string;
  failures: string[];
}

/** The line that ends every result. */
export function formatReceipt({ record, verdict, earlier, remote }: ReceiptRun, shown: Filtered): string {
  const { lines, keptLines, cuts, failures } = shown;
  const [failed, passed, ref] = [verdict === 'failed', verdict === 'passed', formatRef(record)];
  const status = (record.exitCode !== null || failed) && describeExitStatus({ record, failed, passed });
  const comparison = earlier && compareFailures(verdict, failures, earlier);
  const amount = keptLines < lines ? `${grouped(keptLines)} of ${count(lines, 'line')}` : 'shortened';
  const recovery = `the rest: memoryctl recover ${ref}${remote ? ` --remote ${remote}` : ''}`;
  const original = cuts.length > 0 ? [amount, recovery] : [ref];
  return `[${[status, comparison, record.outlived && 'later output is not kept', ...original].filter(Boolean).join('; ')}]`;
}

/** Failures are called gone only after a pass: a run that fails otherwise may never have reached them. */
function compareFailures(verdict: Verdict, now: string[], { ref, failures }: PreviousFailure): string | undefined {
  if (verdict === 'passed')
    return failures.length > 1 ? `the ${failures.length} failures of ${ref} are gone` : `the failure of ${ref} is gone`;
  if (verdict !== 'failed' || failures.length === 0 || now.length === 0) return undefined;
  if (Math.max(failures.length, now.length) >= MAX_FAILURES) return undefined; // the lists were cut
  const known = new Set(failures);
  const still = now.filter((each) => known.has(each)).length;
  const fresh = now.length - still;
  if (fresh === 0 && still === failures.length)
    return `same ${still === 1 ? 'failure' : `${still} failures`} as ${ref}`;
  if (still === 0) return `not the ${failures.length === 1 ? 'failure' : 'failures'} of ${ref}`;
  return `${still} of the ${count(failures.length, 'failure')} of ${ref} again${fresh > 0 ? `, ${fresh} new` : ''}`;
}
