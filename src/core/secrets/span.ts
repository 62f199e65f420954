/** The range of a secret in a text. */
export interface Span {
  start: number;
  end: number;
  /** For a private key: its lines, without whatever stands between them. */
  pieces?: Span[];
}

/** The match of a sticky pattern at `at`, or of a global one from there on. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The text from the start of the line to `at`, within `limit` characters. An escaped line break counts as one. */
export function lineBefore(text: string, at: number, limit: number): string {
  const before = text.slice(Math.max(0, at - limit), at);
  const escaped = before.lastIndexOf('\\n');
  return before.slice(Math.max(before.lastIndexOf('\n') + 1, escaped < 0 ? 0 : escaped + 2));
}
