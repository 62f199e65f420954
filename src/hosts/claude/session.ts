import type { Json } from '../../core/json.js';
import type { CommandRecord, PlanStep } from '../../core/records.js';
import type { CopiedPart } from '../marker.js';
import type { Identity } from '../notes.js';
import type { Plan } from '../plan-file.js';
import { newTree, type Tree } from './tree.js';

export interface ToolResult {
  /** What the model was told. */
  text: string;
  isError: boolean;
  /** The record's `toolUseResult`, which subagents and failures lack. */
  details: Json;
}

/** What the reader must remember from one line of a transcript to the next. It is saved in the cursor. */
export interface Session {
  thread: string;
  file: string;
  subagent: boolean;
  begun: boolean;
  /** A subagent that only primes a cache. */
  warmup?: boolean;
  /** The file opens with a compaction, so it is a fork whose earlier history is in another session. */
  forked?: boolean;
  /** Set for such a fork, whose transcript lacks the start of its to-do list. */
  lacksStart?: boolean;
  /** The previous record announced a command that Claude Code runs itself. */
  afterCaveat?: boolean;
  titled?: boolean;
  model?: string;
  branch?: string;
  automated?: boolean;
  /** The name that Claude Code gives the session's plan file. */
  slug?: string;
  plan: Plan;
  /** A hash of the goal and its status. */
  goal?: string;
  /** The ids of the pull request notes so far. */
  pullRequests: string[];
  tree: Tree;
  calls: Call[];
  /** Tool results that wait for their calls. */
  earlyResults: { identity: Identity; outcome: ToolResult }[];
  background: Background[];
  tasks: (PlanStep & { id: string })[];
  /** A `!command` that waits for its output. */
  typed?: Identity & { command: string; cwd?: string };
  /** Set while reading the part of a clone that memoryctl wrote. */
  copy?: CopiedPart;
}

/** A tool call that waits for its result. */
export interface Call {
  id: string;
  name: string;
  input: Json;
  cwd?: string;
}

export interface Background {
  task: string;
  record: CommandRecord;
  output: string;
  outputFile?: string;
}

export function newSession(thread: string): Session {
  const subagent = thread.startsWith('agent-');
  return {
    thread,
    file: '',
    subagent,
    begun: false,
    plan: {},
    pullRequests: [],
    tree: newTree(),
    calls: [],
    earlyResults: [],
    background: [],
    tasks: [],
  };
}
