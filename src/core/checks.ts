import type { Verdict } from './records.js';

/** A `mixed` check is a task such as `make ci`, which may do any of the others. */
export type CheckKind = 'test' | 'lint' | 'types' | 'build' | 'mixed';

/**
 * `quiet`: its output went through a search for failures, which found none. `unknown` also stands for a check that did
 * not start, ran no test, or ran between a `git stash` and its `pop`.
 */
export type CheckOutcome = Verdict | 'quiet';

/** What one tool was asked to check. */
export interface Scope {
  tool: string;
  /** Paths from the check's folder; none for all of it. A Go package without its subfolders ends in `/.`. */
  targets: string[];
  /** Parts of names, of which a test must have one; none for all tests. */
  names: string[];
  /** Options that may leave something out. */
  limits: string[];
  /** Options that check other code, or check it in another way, such as build tags. */
  modes: string[];
  /** It is a task that is known only by its name or by the form of its output. */
  opaque?: true;
  /** Its output names every unit that it ran. */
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
  /** As the command line has it, and then what the output shows that a task ran. */
  scopes: Scope[];
  problems: Problem[];
  /** What the output names as passed. */
  passedUnits: string[];
  passedTests: string[];
}

/** What is stored of a command that checks, or that stashes files. */
export interface CheckFacts {
  checks: Check[];
  /** How many stashes it made, less those that it brought back. */
  stashes: number;
  /** It ran through `memoryctl run`, which keeps a record of its own. */
  wrapped: boolean;
}
