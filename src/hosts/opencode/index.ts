import type { Host } from '../host.js';
import { opencodeClones } from './clone.js';
import { dataFolder, discoverSessions, groupSessions, isOwnFile } from './files.js';
import { READER_VERSION, readSession } from './read.js';
import { opencodeSetup } from './setup.js';

export const opencode: Host = {
  name: 'opencode',
  title: 'OpenCode',
  home: dataFolder,
  discover: discoverSessions,
  recognizesFile: isOwnFile,
  recognizes: () => false,
  group: groupSessions,
  cwdOf: ({ cwd }) => cwd,
  readerVersion: READER_VERSION,
  read: readSession,
  clones: opencodeClones,
  setup: opencodeSetup,
};
