import type { PinInfo } from '../core/pins.js';
import type { PlanStep, StateKind } from '../core/records.js';

export interface ThreadInfo {
  /** The host's own id. */
  id: string;
  host: string;
  cwd: string | null;
  /** The git branch that the host last recorded. */
  branch: string | null;
  /** A program started it and gave it one prompt, as a plugin does. */
  automated: boolean;
  title: string;
  states: number;
  activeAt: string | null;
  /** For a subagent: the thread that started it. */
  parent: string | null;
  /** For a clone: the ref of the state that it was given. */
  cloneOf: string | null;
}

export interface StateInfo {
  ref: string;
  number: number | null;
  kind: StateKind;
  at: string | null;
  digest: string;
  bytes: number;
  covers: 'all' | 'head' | 'tail';
  host: string | null;
  thread: string | null;
}

interface EntryBase {
  ref: string;
  at: string | null;
}

export type LogEntry = EntryBase &
  (
    | { type: 'message'; role: 'user' | 'assistant'; text: string; repliedTo?: string }
    | { type: 'command'; command: string; exitCode: number | null; failed: boolean; status: string }
    | { type: 'state'; number: number | null; kind: StateKind }
    | { type: 'note'; kind: string; text: string; files?: string[]; steps?: PlanStep[]; status?: string; pin?: PinInfo }
  );

export interface Part {
  ref: string;
  kind: 'text' | 'opaque';
  label: string;
}
