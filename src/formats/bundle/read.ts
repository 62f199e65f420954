import stableStringify from 'fast-json-stable-stringify';
import { MemoryctlError } from '../../core/errors.js';
import { sha256 } from '../../core/ids.js';
import { int, isObject, isTooDeep, TOO_DEEP, tryParse } from '../../core/json.js';
import { oneLine, size } from '../../core/tokens.js';
import { readChunks, readText } from '../../io/chunks.js';
import { BUNDLE_KIND, BUNDLE_VERSION, bundleSchema, type Bundle } from './schema.js';

export const MAX_BUNDLE_BYTES = 32_000_000;
const RESEND_HINT = 'Nothing was written. Get it again from its sender.';
/** What a bundle starts with, as written or with its keys sorted. */
const OPENING =
  /^\s*(?:```\w*\s*)?\{\s*(?:"schemaVersion"\s*:\s*\d+\s*,\s*"kind"\s*:\s*"memoryctl\.b|"digest"\s*:\s*"sha256:\w+"\s*,\s*"evidence")/;

/** Whether a file starts like a bundle, even if the rest is damaged. */
export function startsLikeBundle(file: string): boolean {
  const [first] = readChunks(file);
  return OPENING.test(first?.toString('utf8', 0, 1000) ?? '');
}

/** The bundle in a file, once its version, digest and shape have been checked. */
export function readBundle(file: string, name: string): Bundle {
  const refuse = (cause: string): MemoryctlError => new MemoryctlError(`${name}: ${cause}`);
  const text = readText(file, MAX_BUNDLE_BYTES);
  if (text === null) throw refuse(`it is over the bundle size limit of ${size(MAX_BUNDLE_BYTES)}.`);
  if (isTooDeep(text)) throw refuse(`this bundle's nesting is too deep: ${TOO_DEEP}. ${RESEND_HINT}`);
  const document = tryParse(text.trim().replace(/^```\w*\s([^]*)```$/, '$1'));
  if (document === undefined && (OPENING.test(text) || /^\s*(?:\{|$)/.test(text)))
    throw refuse(`this bundle is truncated or damaged: it is not complete JSON. ${RESEND_HINT}`);
  if (!isObject(document) || document.kind !== BUNDLE_KIND)
    throw refuse('this is not a bundle. Write one with: memoryctl handoff -o bundle.json');

  const { digest, ...content } = document;
  const version = int(content.schemaVersion);
  if (version !== undefined && version > BUNDLE_VERSION) {
    throw refuse(
      `this bundle has the newer version ${version}, and this memoryctl reads up to version ${BUNDLE_VERSION}. Upgrade memoryctl.`,
    );
  }
  if (digest !== hashBundle(content))
    throw refuse(`this bundle does not match its digest, so it was altered after it was written. ${RESEND_HINT}`);
  const [issue] = bundleSchema().safeParse(document).error?.issues ?? [];
  if (issue)
    throw refuse(`this bundle is malformed at ${oneLine(issue.path.join('.'), 200)}: ${issue.message}. ${RESEND_HINT}`);
  // Return the original: zod's copy drops the fields of an opaque item that the schema does not list.
  return document as Bundle;
}

export function hashBundle(content: object): string {
  return `sha256:${sha256(stableStringify(content))}`;
}
