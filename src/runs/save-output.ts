import { ReadOnlyError, type Context } from '../context/context.js';
import { formatRef } from '../core/ids.js';
import type { CommandRecord, Verdict } from '../core/records.js';
import { byteLength } from '../core/tokens.js';
import { filteredOutput } from '../evidence/filtered.js';
import { findPreviousFailure } from '../evidence/find-rerun.js';
import { snapshotTree } from '../evidence/tree-snapshot.js';
import type { FilterConfig } from '../filters/config.js';
import type { Sample } from '../filters/sample.js';
import { hasPersistentTemp, listCallerIds } from '../hosts/runtimes.js';
import { derive } from '../search/indexing/searchable.js';
import type { PackedBlob } from '../store/blobs.js';
import { findDecision } from '../store/ledger.js';
import type { Derived } from '../store/records.js';
import { listThreadKeys } from '../store/thread-keys.js';
import { readTree, type Tree } from '../workspace/tree.js';
import { present } from './present.js';
import type { PreviousFailure } from './receipt.js';
import { newRunId, saveRun, SERVED } from './save-run.js';
import { collectSpool, spoolRun } from './spool.js';
import type { OutputOptions, RunResult } from './types.js';

/** An output that has been read to its end. */
export interface CapturedOutput {
  /** The record's id, if it was chosen when the run started. */
  id?: string;
  command: string;
  exitCode: number | null;
  at: number;
  /** `run`: the command ran here. `stdin`: only its output was given. `served`: a client sent the output. */
  origin: 'run' | 'stdin' | 'served';
  /** For `run`: the tree as it was before. */
  tree?: Tree;
  /** Where it ran, if that is below the context's folder. */
  cwd?: string;
  label?: string;
  outlived?: boolean;
  sample: Sample;
  /** All of the output, to index in place of the sample. */
  whole?: string;
  output: PackedBlob;
  config?: FilterConfig;
  /** Given the filtered text, more of the output to show after it. */
  more?: (shown: string) => string;
}

/** Filters an output and stores it with its ledger row. Throws if it cannot be stored, and then nothing may be cut. */
export function saveOutput(context: Context, captured: CapturedOutput, options: OutputOptions): RunResult {
  const { id = newRunId(), cwd = context.cwd, command, exitCode, at, outlived, label } = captured;
  const { origin, tree, sample, whole, output, config, more } = captured;
  const sandboxed = !context.store.durable && hasPersistentTemp(context.env);
  if (!context.store.durable && !sandboxed) throw new ReadOnlyError(context.home);
  const local = origin !== 'served';
  if (local) collectSpool(context);
  const record: CommandRecord = { type: 'command', id, at, command, exitCode, outlived, label };
  if (local) record.cwd = cwd;
  const derived = derive(record, whole ?? sample.text);
  const earlier = local ? describePreviousFailure(context, record, derived, config) : undefined;
  const presented = present({ ...options, record, verdict: derived.verdict as Verdict, sample, config, earlier });
  const text = [presented.text, more?.(presented.text)].filter(Boolean).join('\n');
  const decision = { ...presented.decision, bytesOut: byteLength(text) };
  if (tree) {
    const named = `${command}\n${text}\n${decision.failures.join('\n')}\n${sample.text.slice(-100_000)}`;
    record.tree = snapshotTree({ at, cwd, tree }, readTree(context.cwd, context.env), named);
  }
  const caller = local ? (listCallerIds(context.env)[0] ?? '') : '';
  const run = { record, derived, decision, workspace: local ? context.workspace : SERVED, caller };
  if (sandboxed) spoolRun(context, run, output);
  else saveRun(context.store, run, output);
  const { filter, bytesIn, bytesOut } = decision;
  return { ref: formatRef(record), text, filter, exitCode, bytesIn, bytesOut };
}

function describePreviousFailure(
  { store, workspace }: Context,
  record: CommandRecord,
  derived: Derived,
  config: FilterConfig | undefined,
): PreviousFailure | undefined {
  const previous = findPreviousFailure(store, record, derived, listThreadKeys(store, workspace));
  if (!previous) return undefined;
  const { failures } = findDecision(store, previous.key) ?? filteredOutput(store, previous, { config });
  return { ref: formatRef(previous.record), failures };
}
