import fs from 'node:fs';
import { opaqueItems } from '../model-input.mjs';

/** Maps the number of each opaque state in a rollout file to the `encrypted_content` that Codex stored. */
export function storedOpaqueStates(file) {
  const records = fs
    .readFileSync(file, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const states = records.filter(({ type, payload }) => type === 'compacted' && !payload.message);
  return new Map(states.map(({ payload }) => [payload.window_number, opaqueItems(payload.replacement_history).at(-1)]));
}
