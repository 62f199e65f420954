import { distance } from 'fastest-levenshtein';

/** An expected failure. The message names the value at fault and what to do next. */
export class MemoryctlError extends Error {
  override name = 'MemoryctlError';
  /** The exit status of the command line: 1 failed, 2 bad usage. */
  readonly exitCode: 1 | 2 = 1;
  /** What to do about it, where a caller shows that apart from the problem. */
  readonly fix: string | undefined;

  /** The message is `problem`, then `fix`. */
  constructor(
    readonly problem: string,
    options: ErrorOptions & { fix?: string } = {},
  ) {
    super(options.fix ? `${problem} ${options.fix}` : problem, options);
    this.fix = options.fix;
  }
}

/** The request itself is malformed or ambiguous. */
export class UsageError extends MemoryctlError {
  override name = 'UsageError';
  override readonly exitCode = 2;
}

/** The choices that look most like `value`, best first. */
export function findNearest<T>(
  value: string,
  choices: readonly T[],
  spellings: (choice: T) => string[],
  limit = 3,
): T[] {
  return choices
    .map((choice) => ({ choice, cost: Math.min(...spellings(choice).map((each) => distance(value, each))) }))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, limit)
    .map(({ choice }) => choice);
}

/** Returns `value` if it is one of `choices`; otherwise fails, listing them with the nearest first. */
export function requireChoice<T extends string>(what: string, value: string, choices: readonly T[]): T {
  const found = choices.find((choice) => choice === value);
  if (found) return found;
  const listed = findNearest(value, choices, (choice) => [choice], choices.length);
  throw new UsageError(`Unknown ${what} "${value}". Choose from: ${listed.join(', ')}.`);
}

/** The result of `work`, or undefined if it throws. */
export function ignoreErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or SQLite error, else the empty string. */
export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : '';
}
