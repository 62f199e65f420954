import { listSteps } from '../../evidence/reruns.js';
import { findErrorLines } from '../../filters/excerpt.js';

/** What differs between two runs with the same result. Other numbers are kept, since they may be the difference. */
const INCIDENTAL = new RegExp(
  [
    /\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*|\b\d\d:\d\d:\d\d[\d.,]*/, // times
    /\b\d{1,9}(?:\.\d{1,9})? ?(?:[mnµ]?s|sec(?:ond)?s?)\b|(?<=(?:duration\w*|time|elapsed|took)\W{1,3})[\d.]+/, // durations
    /\b0x[\da-f]+|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|(?<=\b(?:pid|seed|goroutine)\W{1,2})\d+/, // addresses and ids
    /\/(?:tmp|var\/folders)\/\S+/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gi',
);
/** What changes around a failure while it is being worked on: line numbers, and how many other tests there are. */
const UNSTABLE_IN_FAILURE =
  /(?<=\.\w{1,5}[:(]|\bline )\d+(?:[:,]\d+)?|\b\d+ (?:passed|passing|skipped|total|warnings?)\b|\[ *\d+%\]/g;
const EXPECTED_OR_ACTUAL = /^\s*(?:[-+] |(?:left|right|got|want|actual|received)\b)/i;

/** A text that is equal for two spellings of one command. */
export function describeCommand(command: string): string {
  const steps = listSteps(command);
  return JSON.stringify(steps.length > 0 ? steps : command);
}

/** A text that is equal for runs with the same output or, if they failed, the same error lines. */
export function describeResult(failed: boolean, output: string): string {
  const errors = failed ? [...findErrorLines(output)] : [];
  const text =
    errors.length > 0
      ? [...errors, ...output.split('\n').filter((line) => EXPECTED_OR_ACTUAL.test(line))]
          .join('\n')
          .replace(UNSTABLE_IN_FAILURE, '')
      : output;
  return text.replace(INCIDENTAL, '');
}
