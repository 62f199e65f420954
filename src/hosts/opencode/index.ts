import type { Host } from '../host.js';
import { opencodeClones } from './clone.js';
import { dataFolder, discoverSessions, groupSessions, isOwnFile } from './files.js';
import { readSession } from './read.js';
import { runtime } from './runtime.js';
import { opencodeSetup } from './setup.js';

export const opencode: Host = {
  name: 'opencode',
  title: 'OpenCode',
  home: dataFolder,
  discover: discoverSessions,
  recognizesFile: isOwnFile,
  recognizes: () => false,
  group: groupSessions,
  readCwd: ({ cwd }) => cwd,
  readerVersion: 3,
  read: readSession,
  clones: opencodeClones,
  setup: opencodeSetup,
  runtime,
};
