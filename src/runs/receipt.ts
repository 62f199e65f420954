import { count, grouped } from '../core/tokens.js';
import { MAX_FAILURES } from '../filters/filter.js';

export interface Receipt {
  /** Such as `exit 1`. Absent if the exit code was not given. */
  status?: string;
  /** How the failures compare with the last run's. */
  comparison?: string;
  outlived?: boolean;
  lines: number;
  keptLines: number;
  cut: boolean;
  ref: string;
  /** The server that holds the original. */
  remote?: string;
}

/** The earlier failed run that a new run is compared with. */
export interface PreviousFailure {
  ref: string;
  failures: string[];
}

/** The line that ends every result. */
export function receiptLine({ status, comparison, outlived, lines, keptLines, cut, ref, remote }: Receipt): string {
  const amount = keptLines < lines ? `${grouped(keptLines)} of ${count(lines, 'line')}` : 'shortened';
  const original = cut ? [amount, `the rest: memoryctl recover ${ref}${remote ? ` --remote ${remote}` : ''}`] : [ref];
  return `[${[status, comparison, outlived && 'later output is not kept', ...original].filter(Boolean).join('; ')}]`;
}

/** Failures are called gone only after a pass: a run that fails otherwise may never have reached them. */
export function compareFailures(
  now: { failures: string[]; failed: boolean; passed: boolean },
  { ref, failures }: PreviousFailure,
): string | undefined {
  if (now.passed)
    return failures.length > 1 ? `the ${failures.length} failures of ${ref} are gone` : `the failure of ${ref} is gone`;
  if (!now.failed || failures.length === 0 || now.failures.length === 0) return undefined;
  if (Math.max(failures.length, now.failures.length) >= MAX_FAILURES) return undefined; // the lists were cut
  const known = new Set(failures);
  const still = now.failures.filter((each) => known.has(each)).length;
  const fresh = now.failures.length - still;
  if (fresh === 0 && still === failures.length)
    return `same ${still === 1 ? 'failure' : `${still} failures`} as ${ref}`;
  if (still === 0) return `not the ${failures.length === 1 ? 'failure' : 'failures'} of ${ref}`;
  return `${still} of the ${count(failures.length, 'failure')} of ${ref} again${fresh > 0 ? `, ${fresh} new` : ''}`;
}
