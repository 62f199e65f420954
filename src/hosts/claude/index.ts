import path from 'node:path';
import { homeOf } from '../../io/files.js';
import type { Host } from '../host.js';
import { claudeClones } from './clone.js';
import { readCwd, discoverSessions, groupSessions } from './files.js';
import { findSources } from './forks.js';
import { readSession } from './read.js';
import { runtime } from './runtime.js';
import { claudeSetup } from './setup.js';

export const claude: Host = {
  name: 'claude',
  title: 'Claude Code',
  home: (env) => env.CLAUDE_CONFIG_DIR || path.join(homeOf(env), '.claude'),
  discover: discoverSessions,
  recognizes: (head) =>
    head.some(
      (line) =>
        typeof line.type === 'string' &&
        !['message', 'command', 'state'].includes(line.type) &&
        ['parentUuid', 'leafUuid', 'sessionId'].some((key) => key in line),
    ),
  group: groupSessions,
  cwdOf: readCwd,
  findSources,
  readerVersion: 2,
  read: readSession,
  clones: claudeClones,
  setup: claudeSetup,
  runtime,
};
