import { isObject } from '../../core/json.js';
import type { Host } from '../host.js';
import { piClones } from './clone.js';
import { readCwd, discoverSessions, groupSessions, isHeader, piHome } from './files.js';
import { readSession } from './read.js';
import { runtime } from './runtime.js';
import { piSetup } from './setup.js';

export const pi: Host = {
  name: 'pi',
  title: 'pi',
  home: piHome,
  discover: discoverSessions,
  recognizes: (head) => head.some((line) => isHeader(line) || ('parentId' in line && isObject(line.message))),
  group: groupSessions,
  readCwd,
  readerVersion: 3,
  read: readSession,
  clones: piClones,
  setup: piSetup,
  runtime,
};
