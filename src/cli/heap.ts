import { createRequire } from 'node:module';
import type { Progress } from '../context/context.js';

/** An import reports every few thousand records, so this many reports on one file mean that it is large. */
const LARGE_REPORTS = 5;

let [file, reports, tight] = [-1, 0, false];

/**
 * V8 lets its heap grow to four times what is in use before it collects, which nearly doubles the memory of a huge
 * import. That is changed for the length of one, and changed back, since cached bytecode is tied to V8's flags.
 */
export function boundHeap({ task, done, total }: Progress): void {
  if (task !== 'import') return;
  [file, reports] = [done, done === file ? reports + 1 : 0];
  const wanted = done < total && (tight || reports >= LARGE_REPORTS);
  if (wanted === tight) return;
  tight = wanted;
  const { setFlagsFromString } = createRequire(import.meta.url)('node:v8') as typeof import('node:v8');
  setFlagsFromString(`--heap-growing-percent=${tight ? 20 : 0}`);
}
