import path from 'node:path';
import { homeOf } from '../../io/files.js';
import type { Host } from '../host.js';
import { geminiClones } from './clone.js';
import { readCwd, discoverChats, groupChats, isHeader, isWholeChat } from './files.js';
import { readChat } from './read.js';
import { geminiSetup } from './setup.js';

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  home: (env) => path.join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini'),
  discover: discoverChats,
  recognizesFile: isWholeChat,
  recognizes: (head) => head.some((line) => isHeader(line) || '$set' in line),
  group: groupChats,
  cwdOf: readCwd,
  readerVersion: 3,
  read: readChat,
  clones: geminiClones,
  setup: geminiSetup,
};
