import { createRequire } from 'node:module';
import type { Progress } from '../context/context.js';

/** An import reports every few thousand records, so this many reports on one file mean that it is large. */
const LARGE_REPORTS = 5;

let [file, reports, isLimited] = [-1, 0, false];

/**
 * V8 lets its heap grow to four times what is in use before it collects, which nearly doubles the memory of a huge
 * import. This lowers the limit during such an import, and resets it after, since cached bytecode is tied to V8's flags.
 */
export function boundHeap({ task, done, total }: Progress): void {
  if (task !== 'import') return;
  [file, reports] = [done, done === file ? reports + 1 : 0];
  const wanted = done < total && (isLimited || reports >= LARGE_REPORTS);
  if (wanted === isLimited) return;
  isLimited = wanted;
  const { setFlagsFromString } = createRequire(import.meta.url)('node:v8') as typeof import('node:v8');
  setFlagsFromString(`--heap-growing-percent=${isLimited ? 20 : 0}`);
}
