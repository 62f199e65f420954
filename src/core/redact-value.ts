export const MASK = '[secret]';

/** A mask no longer than `value`, which has at least three characters. */
export function maskFor(value: string): string {
  return value.length >= MASK.length ? MASK : '***';
}

/** Whether a value only stands for a secret: a variable, a template, or a mask. */
export function isPlaceholder(value: string): boolean {
  return /^(?:\$[{(A-Z_]|\$[a-z_]+$|#\{|[<{[%*…]|x{4}|\.\.\.)/.test(value);
}
