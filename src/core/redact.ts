import { maskAssigned } from './redact-assigned.js';
import { maskPrivateKeys } from './redact-pem.js';
import { maskAnnounced, maskIssued } from './redact-shapes.js';

/** Replaces credentials by `[secret]`. The result is never longer, so a budget met before masking still holds. */
export function maskSecrets(text: string): string {
  return maskAssigned(maskAnnounced(maskIssued(maskPrivateKeys(text))));
}
