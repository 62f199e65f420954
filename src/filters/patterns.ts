import { RE2JS } from 're2js';

export interface UserPattern {
  /** In RE2 syntax, searched for in each line. */
  pattern: string;
  /** In RE2 syntax, searched for in the command line. Without it the pattern applies to every command. */
  command?: string;
}

export type Matcher = (text: string) => boolean;

/** A user's pattern, matched in linear time. Throws if it is not valid RE2. */
export function compile(source: string): Matcher {
  const pattern = RE2JS.compile(source, RE2JS.MULTILINE);
  return (text) => pattern.test(text);
}

/** Combines the patterns that apply to `command` into one matcher. Undefined if none applies. */
export function createMatcher(patterns: readonly UserPattern[], command: string): Matcher | undefined {
  const matchers = patterns
    .filter((each) => each.command === undefined || compile(each.command)(command))
    .map((each) => compile(each.pattern));
  return matchers.length > 0 ? (text) => matchers.some((matches) => matches(text)) : undefined;
}
