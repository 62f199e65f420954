export interface UserPattern {
  /** In RE2 syntax, searched for in each line. */
  pattern: string;
  /** In RE2 syntax, searched for in the command line. Without it the pattern applies to every command. */
  command?: string;
}

export interface FilterConfig {
  /** By rule key or filter name: `false` turns it off, a number is its limit. */
  rules: Record<string, false | number>;
  keep: UserPattern[];
  drop: UserPattern[];
}

export interface SampleOptions {
  focus?: string;
  config?: FilterConfig;
}
