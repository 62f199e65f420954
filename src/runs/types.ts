/** The options and results of `run`, `filter` and `ledger`. */
import type { ThreadOption } from '../core/options.js';

export interface OutputOptions {
  /** Keep the lines that answer this text. */
  focus?: string;
  /** Tokens for the result, receipt included. */
  budget?: number;
  /** On success, give only a tick and the label. */
  quiet?: boolean;
  label?: string;
  /** A server that filters and saves the output. If it fails, both are done locally. */
  remote?: string;
  /** If the original cannot be saved, it goes here, whole but masked, instead of into the result's `text`. */
  onUncut?: (chunk: Uint8Array) => void | Promise<void>;
}

export interface RunOptions extends OutputOptions {
  /** Called once the command runs, with a function that sends it a signal. */
  onStart?: (kill: (signal: 'SIGINT' | 'SIGQUIT' | 'SIGTERM' | 'SIGHUP' | 'SIGKILL') => void) => void;
  /** @internal Set by the command line: the command gets this process's signals and descriptors. */
  standIn?: { ignoreHangUp: boolean; descriptors?: number[] };
}

export interface FilterOptions extends OutputOptions {
  /** The command that printed the output. */
  command?: string;
  exitCode?: number | null;
}

export interface RunResult {
  /** Null if the original could not be saved; nothing is cut then. */
  ref: string | null;
  /** The filtered output, ending with its receipt. */
  text: string;
  filter: string;
  /** After a signal, 128 plus its number. */
  exitCode: number | null;
  bytesIn: number;
  bytesOut: number;
}

export interface LedgerOptions {
  /** Only this command. */
  ref?: string;
  all?: boolean;
  /** The most rows. The totals count every run. */
  limit?: number;
  remote?: string;
}

export interface LedgerRow {
  ref: string;
  at: string | null;
  command: string;
  exitCode: number | null;
  filter: string;
  bytesIn: number;
  bytesOut: number;
  lines: number;
  keptLines: number;
  /** `rule` is the config key that loosens it. `ranges` are its first few stretches of lines, counting from 1. */
  cuts: { rule: string; lines: number; bytes: number; ranges: [number, number][] }[];
}

export interface LedgerTotal {
  runs: number;
  bytesIn: number;
  bytesOut: number;
  bytesSaved: number;
}

export interface Ledger {
  /** Newest first. */
  rows: LedgerRow[];
  totals: LedgerTotal & { byCommand: (LedgerTotal & { command: string })[] };
}

export interface RecoverOptions extends ThreadOption {
  /** `A-B`, `A-` or `A`, counting from 1. */
  lines?: string;
  /** A regular expression, in RE2's syntax. */
  grep?: string;
  /** The server that holds the original. */
  remote?: string;
}
