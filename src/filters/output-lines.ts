/** The priority of a kept line. When the result is too large, the lowest ranks are cut first. */
export const RANK = { sample: 1, detail: 2, unusual: 3, context: 4, error: 5, total: 6, asked: 7 } as const;

const PASS_THROUGH_RULES = new Set(['general.short', 'general.answer']);

export interface Line {
  /** Its number in the original, from 1. */
  number: number;
  /** Its index in `OutputLines.lines`. */
  index: number;
  /** Without escapes, overwritten text or secrets. */
  text: string;
  /** The start of `text`, without a runner's prefix. Patterns match only this, which bounds their running time. */
  head: string;
  /** Its size in the original. */
  bytes: number;
  /** Bytes that a carriage return overwrote. */
  overwritten: number;
  /** Above 0 once it is kept. */
  rank: number;
  /** The rank that it gets unless a later filter decides otherwise. */
  hint?: number;
  /** The rule that left it out. */
  cut?: string;
  /** Kept because the config loosened the rule that would cut it. */
  spared?: boolean;
  /** Shown in brackets below it. */
  note?: string;
}

/** A reason to cut lines. docs/filters.md describes each rule, and a test checks that none is missing there. */
export interface Rule {
  key: string;
  limit?: number;
}

/** The filter for one tool. It decides the lines that it recognises, and the general filter the rest. */
export interface Tool {
  name: string;
  rules: Rule[];
  applies(output: OutputLines): boolean;
  read(output: OutputLines): void;
}

export interface FilteredCommand {
  command: string;
  /** Each step of the command line as its words joined by spaces, the program without its folder. */
  steps: string[];
  exitCode: number | null;
}

/** The lines of an output, and what the filters have decided about each. The first decision on a line stands. */
export class OutputLines {
  readonly failures = new Set<string>();
  /** Remarks on the whole output, shown in brackets at its end. */
  readonly notes: string[] = [];
  tests: { passed: number; failed: number } | undefined;
  private readonly spared = new Map<string, number>();
  private readonly limits = new Map<string, number>();
  private joined: string | undefined;

  constructor(
    readonly lines: Line[],
    readonly run: FilteredCommand,
    rules: readonly Rule[],
    settings: Record<string, false | number> = {},
  ) {
    for (const { key, limit = 0 } of rules) {
      const shared = settings[key.slice(0, key.indexOf('.'))];
      const setting = settings[key] ?? (typeof shared === 'number' ? Math.max(shared, limit) : shared) ?? limit;
      // These limits say how much passes unfiltered, so `false` means 0 for them, and no limit for the others.
      this.limits.set(key, setting !== false ? setting : PASS_THROUGH_RULES.has(key) ? 0 : Infinity);
      if (limit === 0) this.spared.set(key, this.limit(key));
    }
  }

  get failed(): boolean {
    return this.run.exitCode !== 0 || this.failures.size > 0;
  }

  /** The lines that no filter has kept or cut yet; with `pattern`, only those that match. */
  undecided(pattern?: RegExp): Line[] {
    return this.lines.filter((line) => isUndecided(line) && (!pattern || pattern.test(line.head)));
  }

  /** Whether a step of the command matches. */
  ran(pattern: RegExp): boolean {
    return this.run.steps.some((step) => pattern.test(step));
  }

  /** Whether the output matches; for patterns with the `m` flag. */
  shows(pattern: RegExp): boolean {
    this.joined ??= this.lines.map((line) => line.head).join('\n');
    return pattern.test(this.joined);
  }

  /** The `head` of the line at `offset` from `line`, or the empty string. */
  near(line: Line, offset: number): string {
    return this.lines[line.index + offset]?.head ?? '';
  }

  /** The lines after `line`, for as long as they pass `test`. */
  following(line: Line, test: (next: Line) => boolean): Line[] {
    const found: Line[] = [];
    for (let next = this.lines[line.index + 1]; next && test(next); next = this.lines[next.index + 1]) found.push(next);
    return found;
  }

  limit(rule: string): number {
    return this.limits.get(rule) ?? 0;
  }

  keep(lines: Line | Line[], rank: number): void {
    for (const line of Array.isArray(lines) ? lines : [lines]) if (!line.cut) line.rank = Math.max(line.rank, rank);
  }

  cut(lines: Line | Line[], rule: string): void {
    for (const line of Array.isArray(lines) ? lines : [lines]) {
      if (!isUndecided(line)) continue;
      const spare = this.limit(rule) === Infinity ? Infinity : (this.spared.get(rule) ?? 0);
      if (spare > 0) {
        this.spared.set(rule, spare - 1);
        Object.assign(line, { rank: RANK.sample, spared: true });
      } else line.cut = rule;
    }
  }

  /** Cuts the undecided lines that match. */
  cutAll(pattern: RegExp, rule: string): void {
    this.cut(this.undecided(pattern), rule);
  }

  /** Keeps the undecided lines that match, and returns them. */
  keepAll(pattern: RegExp, rank: number): Line[] {
    const lines = this.undecided(pattern);
    this.keep(lines, rank);
    return lines;
  }

  /** Keeps as many of `lines` as the rule's limit allows, and says how many more there are. */
  cap(lines: Line[], rule: string, rank: number, what = 'more'): void {
    const limit = this.limit(rule);
    this.keep(lines.slice(0, limit), rank);
    this.cut(lines.slice(limit), rule);
    const last = lines[limit - 1];
    if (last && lines.length > limit) last.note = `+${lines.length - limit} ${what}`;
  }

  /** Keeps a line even if it was cut before. */
  restore(line: Line, rank: number): void {
    line.cut = undefined;
    this.keep(line, rank);
  }

  countTests(passed: number, failed: number): void {
    this.tests = { passed: passed + (this.tests?.passed ?? 0), failed: failed + (this.tests?.failed ?? 0) };
  }
}

export function isUndecided(line: Line): boolean {
  return line.rank === 0 && !line.cut;
}

export function indentWidth(line: Line): number {
  return line.head.length - line.head.trimStart().length;
}

/** Returns the number that `pattern` captures in `text`, or 0. */
export function parseCount(text: string, pattern: RegExp): number {
  return Number(pattern.exec(text)?.[1] ?? 0);
}

export function groupBy<T>(items: Iterable<T>, getKey: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = getKey(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
