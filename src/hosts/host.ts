import path from 'node:path';
import type { ClonePlan, ContextItem } from '../core/clone.js';
import { errorCode, MemoryctlError } from '../core/errors.js';
import type { ImportEvent } from '../core/events.js';
import type { Json } from '../core/json.js';
import type { Environment } from '../core/options.js';
import type { Origin } from '../core/workspace-name.js';
import { CompressionError } from '../io/chunks.js';
import type { HostRuntime } from './runtime.js';
import type { HostSetup } from './setup.js';
import type { SkimEvent } from './skim.js';

/** The files of one thread. */
export interface Transcript {
  host: string;
  id: string;
  /** Oldest first; the last one is current. */
  files: string[];
  /** For a thread that shares its file with others: changes whenever this one does. */
  stamp?: string;
  /** For such a thread: when it last changed, if known. */
  changedAt?: number;
  /** Its working directory, if discovery has already read it. */
  cwd?: string;
}

/** The variables and working directory of a host. They can change where it keeps threads and which model it uses. */
export interface HostEnvironment {
  env: Environment;
  cwd: string;
}

/** Called for a file whose threads cannot be listed. Listing goes on with the other files. */
export type OnUnreadable = (file: string, error: UnreadableError) => void;

/** Where a reader stopped, and its state there. It is only a cache: a reader that cannot trust it starts over. */
export type Cursor = Json;

export interface ReadResult {
  /** Null when history that the transcript refers to is missing, so that it is read again next time. */
  cursor: Cursor | null;
  /** False when the events continue an earlier reading. */
  fromStart: boolean;
}

/** Everything that is specific to one agent program. */
export interface Host {
  /** As typed after `--to`. */
  name: string;
  title: string;
  /** How much of the user's newest messages the host keeps word for word beside a text summary, if any. */
  keptUserBytes?: number;
  /** Set if it also limits their number: it keeps so many of the first, and of the newest. */
  keptUserCount?: { first: number; last: number };
  /** May be relative: use `resolveHome`. */
  home(env: Environment): string;
  /**
   * Lists the threads in a home folder. It runs before every command, so it reads only enough to get their ids.
   * `around` is absent for a folder that the user named.
   */
  discover(home: string, around?: HostEnvironment, onUnreadable?: OnUnreadable): Transcript[];
  /** Whether a file that is not JSON Lines holds this host's threads. Asked before the file is read as lines. */
  recognizesFile?(file: string): boolean;
  /** Whether a file that starts with these records is one of this host's transcripts. */
  recognizes(head: Json[]): boolean;
  /** Sorts recognised files into threads. */
  group(files: string[], onUnreadable?: OnUnreadable): Transcript[];
  /** Where the thread was started, read from the start of its transcript. */
  readCwd(transcript: Transcript): string | undefined;
  /** For a host that records the repository that a thread was started in. */
  readOrigin?(transcript: Transcript): Origin | undefined;
  /** For a host whose forks do not name their source: the candidates among `others`, best first. */
  findSources?(fork: Transcript, others: Transcript[]): Iterable<Transcript>;
  /** Increase it when the reader extracts more or its cursor changes. All transcripts are then read again. */
  readerVersion: number;
  read(transcript: Transcript, cursor: Cursor | null): Generator<ImportEvent, ReadResult>;
  /** As `read`, but only the start and about the last `tailBytes`. Without it, the project brief reads all. */
  skim?(transcript: Transcript, tailBytes: number): Iterable<SkimEvent>;
  clones: CloneFormat;
  setup?: HostSetup;
  /** Must be the export `runtime` of the folder's runtime.ts, which imports no reader. */
  runtime?: HostRuntime;
}

export interface CloneFormat {
  readsOpaque: boolean;
  /** The host's own shape of thread id, if that is not a UUID. */
  formatId?(uuid: string): string;
  /** The model provider that a new thread gets in this home, if the host's format must name one. */
  defaultProvider?(home: string, around: HostEnvironment): string;
  buildPath(home: string, plan: ClonePlan, around: HostEnvironment): string;
  /** For a host that must import a clone before resuming it: the file to import, if it exists. */
  staged?(home: string, id: string): string | undefined;
  /** Writes what else the host needs to find a clone at this path. */
  prepare?(file: string, plan: ClonePlan): void;
  /** Whether the host resumes a thread from where this file now lies. */
  canResume(file: string, around: HostEnvironment): boolean;
  lines(plan: ClonePlan, around: HostEnvironment): Json[];
  /** What the host would send to its model on resuming the file, by the host's own loading rules. */
  load(file: string): ContextItem[];
  /** The shell command that resumes the clone, for a user whose working directory is `from`. */
  resume(clone: Pick<ClonePlan, 'id' | 'cwd'>, from: string, env: Environment): string;
}

/** A host's data cannot be read. Like a file that cannot be opened, this is reported and the rest goes on. */
export class UnreadableError extends MemoryctlError {}

/** The host's database has tables that this version cannot read. */
export class UnknownLayoutError extends UnreadableError {}

/** The absolute path of a host's home folder. */
export function resolveHome(host: Host, { cwd, env }: HostEnvironment): string {
  return path.resolve(cwd, host.home(env));
}

export function isFileError(error: unknown): boolean {
  return error instanceof UnreadableError || error instanceof CompressionError || /^E[A-Z]+$/.test(errorCode(error));
}
