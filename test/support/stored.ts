import fs from 'node:fs';
import { connect } from '../../src/store/open.js';
import { storeFile } from './store.js';

/** The texts of the records that are placed in a thread. Unlike a command, this imports nothing. */
export function storedTexts(home) {
  if (!fs.existsSync(storeFile(home))) return [];
  const db = connect(storeFile(home), { readonly: true });
  try {
    if (db.pragma('user_version', { simple: true }) === 0) return [];
    return db.prepare('SELECT text FROM records WHERE key IN (SELECT record FROM entries) ORDER BY key').pluck().all();
  } finally {
    db.close();
  }
}
