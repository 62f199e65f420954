/** A token, in every budget, is this many bytes of UTF-8. */
export const BYTES_PER_TOKEN = 4;

export function byteLength(text: string): number {
  return Buffer.byteLength(text);
}

export function countTokens(text: string): number {
  return Math.ceil(byteLength(text) / BYTES_PER_TOKEN);
}

/** Cuts `text` to at most `bytes`, at a character boundary, ending in an ellipsis if anything was cut. */
export function clip(text: string, bytes: number): string {
  if (byteLength(text) <= bytes) return text;
  if (bytes < 3) return '';
  const head = Buffer.from(text.slice(0, bytes)).subarray(0, bytes - 3);
  return `${head.toString().replace(/\uFFFD$/, '')}…`;
}

/** `text` on one line of at most `bytes`. */
export function oneLine(text: string, bytes: number): string {
  return clip(text.replace(/\s+/g, ' ').trim(), bytes);
}

/** `3 items`, `1 item`, `1,200 replies`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

/** Digits in groups of three. `toLocaleString` would load ICU, which costs more than a whole query. */
export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `41 KB`, for people. */
export function size(bytes: number): string {
  if (bytes < 1000) return count(bytes, 'byte');
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
