import { sanitize } from '../core/frame.js';
import type { CommandRecord } from '../core/records.js';
import { dropHereDocuments, hidesStatus } from '../filters/command-line.js';
import { findErrorLines } from '../filters/excerpt.js';
import { isUnreadable } from '../store/blobs.js';
import { originalSize, readOriginal, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { DAMAGED, sampleOfStored } from './filtered.js';

export const WHOLE_BYTES = 8 << 20;
const READ_CHARACTERS = 1 << 19;
const MIDDLE_RECEIPT = '[memoryctl: of the middle, only error lines are searched; recover gives all]';

/** Describes how a command ended, such as `exit 1`. */
export function describeExitStatus(command: Pick<Stored<CommandRecord>, 'record' | 'failed' | 'passed'>): string {
  const { record, failed, passed } = command;
  if (record.running) return 'not seen to end';
  const status = record.exitCode === null ? 'exit code unknown' : `exit ${record.exitCode}`;
  if (record.failed) return `failed, ${status}`;
  if (record.exitCode === 0 && !failed && !passed)
    return hidesStatus(dropHereDocuments(record.command))
      ? 'exit 0, but only of its last step'
      : 'exit 0, but no test ran';
  return failed && !record.exitCode ? `${status}, but the output shows a failure` : status;
}

/** A record's original, masked and shortened for display. */
export function readMaskedOutput(store: Store, stored: Stored): string {
  return maskAndShorten(readOriginalText(store, stored));
}

/** An original as text. Only a sample of a huge one is returned. */
export function readOriginalText(store: Store, stored: Stored): string {
  if (originalSize(store, stored) > WHOLE_BYTES) return sampleOfStored(store, stored).text;
  try {
    return readOriginal(store, stored).toString();
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    return DAMAGED;
  }
}

/**
 * Masks an output. A very long one is reduced to its two ends and the error lines between them. With `unusual`, lines
 * that differ from all earlier ones in more than their numbers are kept too.
 */
export function maskAndShorten(original: string, unusual = false): string {
  const output = sanitize(original);
  if (output.length <= 2 * READ_CHARACTERS) return output;
  const nextSpace = (from: number): number => from + Math.max(0, output.slice(from, from + 10_000).search(/\s/));
  const [start, end] = [nextSpace(READ_CHARACTERS / 2), nextSpace(output.length - READ_CHARACTERS / 2)];
  let errors = '';
  for (const line of findErrorLines(output.slice(start, end))) {
    if (line.length < 2000) errors += `\n${line}`;
    if (errors.length > READ_CHARACTERS / 4) break;
  }
  const middle = unusual ? unusualLines(output.slice(start, end)) : '';
  return `${output.slice(0, start)}\n${MIDDLE_RECEIPT}${errors}${middle}\n${output.slice(end)}`;
}

function unusualLines(text: string): string {
  const shapes = new Set<string>();
  let kept = '';
  for (const [line] of text.matchAll(/.+/g)) {
    const shape = line.replace(/\d+/g, '0');
    if (shapes.has(shape) || line.length >= 2000) continue;
    shapes.add(shape);
    kept += `\n${line}`;
    if (kept.length > 2 * READ_CHARACTERS) break;
  }
  return kept;
}
