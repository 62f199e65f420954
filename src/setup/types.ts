/** The options and results of `setup`. */
import type { SetupPart } from '../hosts/setup.js';

export interface SetupOptions {
  dryRun?: boolean;
  remove?: boolean;
  /** Register the MCP server with its tools that execute. */
  allowExec?: boolean;
  allowNetwork?: boolean;
  /** Have the hook replace long successful output with its filtered form. */
  filterOutput?: boolean;
}

export interface Setup {
  host: string;
  dryRun: boolean;
  /** Empty if all was already as asked. `diff` has the changed lines, each after `+` or `-`, with secrets masked. */
  changes: { file: string; action: 'create' | 'edit' | 'delete'; pieces: SetupPart[]; diff: string }[];
  /** What the user must still do or know. */
  notes: string[];
}
