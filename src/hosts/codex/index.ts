import path from 'node:path';
import { isObject } from '../../core/json.js';
import { userHome } from '../../io/files.js';
import type { Host } from '../host.js';
import { codexClones } from './clone.js';
import { isEarlyHeader } from './early.js';
import { readCwd, readOrigin, discoverRollouts, groupRollouts } from './files.js';
import { readRollouts } from './read.js';
import { runtime } from './runtime.js';
import { codexSetup } from './setup.js';
import { skimRollout } from './skim.js';

const LINE_TYPES = new Set<unknown>(['session_meta', 'response_item', 'event_msg', 'compacted', 'turn_context']);

export const codex: Host = {
  name: 'codex',
  title: 'Codex',
  keptUserBytes: 80_000,
  home: (env) => env.CODEX_HOME || path.join(userHome(env), '.codex'),
  discover: discoverRollouts,
  recognizes: (head) =>
    head.some((line) => (LINE_TYPES.has(line.type) && isObject(line.payload)) || isEarlyHeader(line)),
  group: groupRollouts,
  readCwd,
  readOrigin,
  readerVersion: 3,
  read: readRollouts,
  skim: skimRollout,
  clones: codexClones,
  setup: codexSetup,
  runtime,
};
