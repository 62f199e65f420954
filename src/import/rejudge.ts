import { allowWrites, type Context } from '../context/context.js';
import type { CommandRecord } from '../core/records.js';
import { judgeCommand } from '../evidence/check-facts.js';
import { readMaskedOutput } from '../evidence/command-output.js';
import { isFileRead } from '../filters/command-line.js';
import { listUnjudged, saveJudgement } from '../store/checks.js';
import { recordsByKeys, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';

const BATCH_COMMANDS = 500;

/** Derives verdicts and checks again for commands that an earlier version stored. It resumes if interrupted. */
export function rejudgeCommands(context: Context, thread?: number): void {
  if (listUnjudged(context.store, 1, thread).length === 0 || !allowWrites(context)) return;
  const { store } = context;
  const listBatch = (): number[] => listUnjudged(store, BATCH_COMMANDS, thread);
  for (let keys = listBatch(); keys.length > 0; keys = listBatch()) {
    const commands = recordsByKeys(store, keys) as Stored<CommandRecord>[];
    const judged = new Map(commands.map((stored) => [stored.key, rejudge(store, stored)]));
    store.write(() => {
      for (const key of keys) saveJudgement(store, key, judged.get(key)?.verdict ?? null, judged.get(key)?.facts);
    });
  }
}

/** Undefined to keep the stored verdict: the output has expired, or is only the content of files. */
function rejudge(store: Store, stored: Stored<CommandRecord>): ReturnType<typeof judgeCommand> | undefined {
  const { record } = stored;
  if (record.expiredAt !== undefined || isFileRead(record.command)) return undefined;
  return judgeCommand(record, readMaskedOutput(store, stored));
}
