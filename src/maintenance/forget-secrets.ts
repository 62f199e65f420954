/** Which secrets a `forget` wipes from the records that stay. */
import { UsageError } from '../core/errors.js';
import { stripControls } from '../core/frame.js';
import { findSecrets } from '../core/redact.js';
import { isDefaultPassword, isHash, looksLikeToken } from '../core/secrets/looks.js';
import { MAX_SECRET_BYTES, MIN_SECRET_BYTES, WIPED } from '../core/wiper.js';
import { recordByKey, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { countIndexed, readableParts } from '../store/sweep.js';
import { hasReadableOriginal } from '../store/wiping.js';
import type { Plan } from './forget-plan.js';

export interface Secrets {
  /** Each secret, with the name under which its forgetting can be undone. */
  causes: Map<string, string>;
  /** How many are also ordinary words, which wiping would take out of unrelated text. */
  spared: number;
}

const MAX_MENTIONS = 5;
/** Every OpenSSH key without a passphrase starts with the same line. */
const SHARED_KEY_LINE = /^b3BlbnNzaC1rZXktdjEAAAAABG5vbmU/;
const MIN_TOKEN_LENGTH = 20;
const CONTEXT_BYTES = 32 << 10;

/** The secrets that masking finds in the records of the plan, and any token that was pasted into a named message. */
export function findPlannedSecrets(store: Store, { records, named }: Plan): Secrets {
  const causes = new Map<string, string>();
  for (const [key, { cause }] of records) {
    if (cause === undefined) continue;
    for (const text of readTexts(store, recordByKey(store, key)))
      for (const secret of findSecrets(stripControls(text))) causes.set(secret, causes.get(secret) ?? cause);
  }
  for (const { key, record } of named) {
    const cause = records.get(key)?.cause;
    if (record.type !== 'message' || record.role !== 'user' || cause === undefined) continue;
    for (const token of findBareTokens(record.text)) causes.set(token, cause);
  }
  const found = [...causes].filter(([secret]) => !SHARED_KEY_LINE.test(secret));
  const wiped = found.filter(([secret]) => !isOrdinary(store, secret));
  return { causes: new Map(wiped), spared: found.length - wiped.length };
}

/** The secrets in a piped or pasted text: the whole text, and each line that looks like part of a key. */
export function readGivenSecrets(given: string): string[] {
  const text = given.trim().replaceAll('\r\n', '\n');
  const bytes = Buffer.byteLength(text);
  if (bytes < MIN_SECRET_BYTES || bytes > MAX_SECRET_BYTES)
    throw new UsageError(
      `The text to forget has ${bytes} bytes, and must have ${MIN_SECRET_BYTES} to ${MAX_SECRET_BYTES}. Give a short one with the words around it.`,
    );
  if (WIPED.includes(text.toLowerCase())) throw new UsageError(`"${WIPED}" is the placeholder for forgotten text.`);
  const lines = text.split('\n').map((line) => line.trim());
  const keyLines = lines.filter((line) => /^\S{16,}$/.test(line) && /\d/.test(line) && !SHARED_KEY_LINE.test(line));
  return [text, text.replaceAll('\n', '\r\n'), ...keyLines];
}

/** A secret as it is, in the usual letter cases, and as JSON, a URL and base64 write it. */
export function listSpellings(secret: string): string[] {
  const base64 = Buffer.from(secret).toString('base64').replace(/=+$/, '');
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  const all = new Set([secret, ...listCases(secret), JSON.stringify(secret).slice(1, -1), inUrl, base64]);
  return [...all].filter((each) => Buffer.byteLength(each) <= MAX_SECRET_BYTES);
}

/** A mark matches ASCII letters in either case. Other letters need a mark for each spelling. */
function listCases(secret: string): string[] {
  if (!/[^\0-\x7f]/.test(secret)) return [];
  const lower = secret.toLowerCase();
  const capitalize = (letters: RegExp): string => lower.replace(letters, (letter) => letter.toUpperCase());
  return [lower, secret.toUpperCase(), capitalize(/\p{L}/u), capitalize(/(?<!\p{L})\p{L}/gu)];
}

/** Finds random-looking words without a key name. Masking spares them, as they may be ids, but `forget` does not. */
function findBareTokens(text: string): string[] {
  const words = text.split(/[\s"'`,;()<>]+/).map((word) => word.replace(/[.!?:]+$/, ''));
  const isAssignment = (word: string): boolean => /^\w+[=:]./.test(word.replace(/=+$/, ''));
  const tokens = words.filter((word) => word.length >= MIN_TOKEN_LENGTH && looksLikeToken(word));
  return tokens.filter((word) => !isAssignment(word) && !isHash(word));
}

function isOrdinary(store: Store, secret: string): boolean {
  if (Buffer.byteLength(secret) < MIN_SECRET_BYTES || isDefaultPassword(secret) || WIPED.includes(secret.toLowerCase()))
    return true;
  return /^[A-Za-z]{1,11}$/.test(secret) && countIndexed(store, secret, MAX_MENTIONS + 1) > MAX_MENTIONS;
}

/** Every string of a record, and its original in parts that overlap and end at line ends. */
function* readTexts(store: Store, { record, blob }: Stored): Generator<string, void> {
  yield* listStrings(record);
  if (blob === null || !hasReadableOriginal(record)) return;
  let pending: Buffer = Buffer.alloc(0);
  for (const part of readableParts(store, blob)) {
    if (pending.length > CONTEXT_BYTES) {
      const end = pending.lastIndexOf('\n') + 1 || pending.length;
      yield pending.toString('utf8', 0, end);
      pending = pending.subarray(Math.max(0, end - CONTEXT_BYTES));
    }
    pending = Buffer.concat([pending, part]);
  }
  yield pending.toString();
}

function listStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listStrings) : [];
}
