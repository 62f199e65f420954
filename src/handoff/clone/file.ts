import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import stableStringify from 'fast-json-stable-stringify';
import { explainWriteError, type Context } from '../../context/context.js';
import { toContextItems, type ClonePlan } from '../../core/clone.js';
import { MemoryctlError } from '../../core/errors.js';
import { sha256, deriveUuid } from '../../core/ids.js';
import { resolveHome, type Host } from '../../hosts/host.js';
import { writeVerified } from '../../io/files.js';
import { isForgotten, threadTombstoneId } from '../../store/forgotten.js';
import { findThread } from '../../store/threads.js';

export type CloneDraft = Omit<ClonePlan, 'id' | 'at'>;

/**
 * Writes a clone into its host's home, in the host's own format. The id is derived from the content, so the same
 * command finds its earlier file again. If that clone has been used, changed or forgotten, the next id is tried.
 */
export function writeCloneFile(
  context: Context,
  host: Host,
  draft: CloneDraft,
): { plan: ClonePlan; file: string; reused: boolean } {
  const { store } = context;
  const { clones } = host;
  const home = resolveHome(host, context);
  const location = { env: context.env, cwd: draft.cwd };
  const expected = toContextItems(draft.items);
  const isIntact = (file: string): boolean => isDeepStrictEqual(clones.load(file), expected);
  const contentHash = sha256(
    stableStringify([host.name, draft.state.id, draft.source ?? draft.cwd, draft.provider, expected]),
  );
  const existing = new Map(host.discover(home, location).map((transcript) => [transcript.id, transcript.files]));

  for (let attempt = 0; ; attempt++) {
    const uuid = deriveUuid('clone', contentHash, attempt);
    const plan: ClonePlan = { ...draft, id: clones.formatId?.(uuid) ?? uuid, at: Date.now() };
    const key = { host: host.name, id: plan.id };
    // Some hosts import a clone from a staged file, which `discover` does not list.
    const staged = clones.staged?.(home, plan.id);
    const [found, ...more] = staged ? [staged] : (existing.get(plan.id) ?? []);
    const known = findThread(store, key);
    if (known?.unused === 0 || isForgotten(store, threadTombstoneId(key))) continue;
    // A clone from before the project moved would be resumed in the old folder.
    if (known?.cwd && known.cwd !== draft.cwd) continue;
    if (found && (more.length > 0 || !clones.canResume(found, location) || !isIntact(found))) continue;
    if (found) return { plan, file: found, reused: true };

    const file = clones.buildPath(home, plan, location);
    const lines = clones.lines(plan, location).map((line) => `${JSON.stringify(line)}\n`);
    try {
      clones.prepare?.(file, plan);
      // A host silently skips a malformed record, so the file is read back before it gets its name.
      writeVerified(file, lines.join(''), (written) => {
        if (!isIntact(written))
          throw new MemoryctlError(`The clone did not read back as it was written, so ${file} was not created.`);
      });
    } catch (error) {
      throw explainWriteError(error, path.dirname(file));
    }
    return { plan, file, reused: false };
  }
}
