import type { Verdict } from './records.js';

/** A `mixed` check is a task such as `make ci`, which may do any of the others. */
export type CheckKind = 'test' | 'lint' | 'types' | 'build' | 'mixed';

/**
 * `quiet` means that the output was piped through a search for failures, which found none. `unknown` includes a check
 * that did not start, ran no test, or ran between a `git stash` and its `pop`.
 */
export type CheckOutcome = Verdict | 'quiet';

/** What one tool was asked to check. */
export interface Scope {
  tool: string;
  /** Paths relative to the check's folder; empty for all of it. A Go package without its subfolders ends in `/.`. */
  targets: string[];
  /** Test name filters: a test runs if its name contains one of them. Empty for all tests. */
  names: string[];
  /** Options that may cause some tests or files to be skipped. */
  limits: string[];
  /** Options that check other code, or check it in another way, such as build tags. */
  modes: string[];
  /** The tool is not recognised: the check is known only by its task name or by the format of its output. */
  opaque?: true;
  /** The output lists every file or package that was checked. */
  listed?: true;
}

/** One thing that an output reports as wrong. */
export interface Problem {
  test?: string;
  /** A file as the output names it, or a Go package's import path. */
  unit?: string;
  /** The code did not compile. */
  compile?: true;
}

/** A build, test, lint or type check within a command, and how it ended. */
export interface Check {
  kind: CheckKind;
  outcome: CheckOutcome;
  /** Absolute if the command's folder is known, else relative to that. */
  folder: string;
  /** The `NAME=value` words that may change its result, sorted. */
  variables: string[];
  /** The scopes on the command line, followed by those that a task's output shows that it ran. */
  scopes: Scope[];
  problems: Problem[];
  /** The files or packages, and the tests, that the output reports as passed. */
  passedUnits: string[];
  passedTests: string[];
}

/** What is stored about a command that runs checks or stashes files. */
export interface CheckFacts {
  checks: Check[];
  /** The number of stashes that it pushed, minus the number that it popped. */
  stashes: number;
  /** It ran through `memoryctl run`, which keeps a record of its own. */
  wrapped: boolean;
}
