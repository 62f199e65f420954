import { maskAssigned } from './redact-assigned.js';
import { maskPrivateKeys } from './redact-pem.js';
import { maskAnnounced, maskIssued } from './redact-shapes.js';

/** No secret fits in fewer characters together with what marks it, and the patterns take milliseconds to compile. */
const SHORTEST = 8;

/** Replaces credentials by `[secret]`. The result is never longer, so a budget met before masking still holds. */
export function maskSecrets(text: string): string {
  if (text.length < SHORTEST) return text;
  return maskAssigned(maskAnnounced(maskIssued(maskPrivateKeys(text))));
}
