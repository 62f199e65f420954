import { displayable } from '../core/frame.js';
import type { CommandRecord } from '../core/records.js';
import { originalOf, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';

/** How much of an output is searched and excerpted: this many characters, half from each end. */
const READ_CHARACTERS = 1 << 19;

/** `exit 1`, or what is known instead. */
export function statusOf({ record, failed }: Stored<CommandRecord>): string {
  if (record.running) return 'not seen to end';
  const status = record.exitCode === null ? 'exit code unknown' : `exit ${record.exitCode}`;
  if (record.failed) return `failed, ${status}`;
  return failed && !record.exitCode ? `${status}, but the output shows a failure` : status;
}

/** A record's original as it may be shown. */
export function outputOf(store: Store, stored: Stored): string {
  return readable(originalOf(store, stored).toString());
}

export function readable(output: string): string {
  if (output.length <= READ_CHARACTERS) return displayable(output);
  // Cut at blanks, so that no half of a secret escapes its pattern.
  const head = output.slice(0, READ_CHARACTERS / 2);
  const tail = output.slice(-READ_CHARACTERS / 2);
  const end = Math.max(head.lastIndexOf('\n'), head.lastIndexOf(' '), 0);
  return displayable(`${head.slice(0, end)}\n${tail.slice(Math.max(0, tail.search(/\s/)))}`);
}
