/**
 * At each start, OpenCode 1 has npm install a package of its own in every config folder that lacks it. If there is any
 * plugin, it waits for that. Without a network, npm would pause for 10 and then 60 seconds between its three tries.
 */
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../../core/errors.js';
import type { Environment } from '../../core/options.js';
import { userHome } from '../../io/files.js';
import { LINE_MARK, SERVER_NAME, type Setting } from '../setup.js';
import { readSettings } from '../side-files.js';
import { configFolder } from './files.js';

const PACKAGE = '@opencode-ai/plugin';
const SHORT_PAUSES = `fetch-retry-mintimeout=20 ; So that OpenCode starts promptly offline. ${LINE_MARK}`;
/** npm reads the `.npmrc` of the nearest folder that has a package.json or node_modules, which could be the home. */
const ROOT_NOTE = 'This file makes npm read the .npmrc beside it.';

/** Shortens npm's pauses in each of the user's config folders that lacks the package. It still tries three times. */
export function listOfflineSettings(env: Environment): Setting[] {
  const others = [path.join(userHome(env), '.opencode'), env.OPENCODE_CONFIG_DIR ?? ''].filter(
    (folder) => path.isAbsolute(folder) && fs.existsSync(path.join(folder, path.sep)),
  );
  return [...new Set([configFolder(env), ...others])].flatMap((folder) => {
    const [npmrc, manifest] = [path.join(folder, '.npmrc'), path.join(folder, 'package.json')];
    const isNeeded = !fs.existsSync(path.join(folder, 'node_modules', PACKAGE)) && ![folder, npmrc].some(isReadOnly);
    const settings: Setting[] = [];
    // What is there already stays in the list, so that it can be removed.
    if (isNeeded || readSettings(npmrc)?.includes(LINE_MARK))
      settings.push({ piece: 'offline', file: npmrc, kind: 'line', text: SHORT_PAUSES });
    if (readSettings(manifest)?.includes(ROOT_NOTE) ?? isNeeded)
      settings.push({
        piece: 'offline',
        file: manifest,
        kind: 'entry',
        path: [SERVER_NAME],
        value: { note: ROOT_NOTE },
      });
    return settings;
  });
}

function isReadOnly(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.W_OK);
    return false;
  } catch (error) {
    return errorCode(error) !== 'ENOENT';
  }
}
