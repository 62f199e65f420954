import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { ROOT } from './home.js';

export const RELEASED = path.join(ROOT, 'fixtures', 'store-v1');

/** What release 0.1.0 answered from its store. */
export const released = JSON.parse(fs.readFileSync(path.join(RELEASED, 'expected.json'), 'utf8'));

/** Unpacks the store that release 0.1.0 wrote, by default as the home's own. */
export const placeReleasedStore = (home, name = 'store/memory.db') =>
  home.write(name, gunzipSync(fs.readFileSync(path.join(RELEASED, 'memory.db.gz'))));
