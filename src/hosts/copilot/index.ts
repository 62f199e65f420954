import type { Host } from '../host.js';
import { copilotClones } from './clone.js';
import { discoverSessions, groupSessions, isHeader, readCwd } from './files.js';
import { readSession, skimSession } from './read.js';
import { copilotHome, runtime } from './runtime.js';
import { copilotSetup } from './setup.js';

export const copilot: Host = {
  name: 'copilot',
  title: 'Copilot CLI',
  keptUserBytes: 23_000,
  keptUserCount: { first: 3, last: 16 },
  home: copilotHome,
  discover: discoverSessions,
  recognizes: (head) => head.some(isHeader),
  group: groupSessions,
  readCwd,
  readerVersion: 1,
  read: readSession,
  skim: skimSession,
  clones: copilotClones,
  setup: copilotSetup,
  runtime,
};
