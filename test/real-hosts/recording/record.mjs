// Runs inside the rig: plays one story through its real host and saves the transcripts under fixtures/.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Account, listFiles, writeFiles } from '../rig/account.mjs';
import { CHECKOUT } from '../rig/install.mjs';
import { FERRY } from './ferry.mjs';
import { dumpSessions } from './opencode-dump.mjs';
import { STORIES } from './stories.mjs';
import { mendBaseOffsets } from './strip.mjs';

const name = process.argv[2];
const { play, home: folder, keep, strip } = STORIES[name];
const account = new Account({ name: 'dev', files: FERRY });
const threads = await play(account);

const home = path.join(account.home, folder);
const files = listFiles(home)
  .filter((file) => keep.test(file))
  .map((file) => {
    if (file === 'opencode.db') return ['opencode.sql', dumpSessions(path.join(home, file))];
    const content = fs.readFileSync(path.join(home, file), 'utf8');
    return [file, file.endsWith('.jsonl') ? stripLines(content) : content];
  });
const expected = { threads: threads.map(({ history, ...thread }) => ({ ...thread, ...history })) };

const fixture = path.join(CHECKOUT, 'fixtures', name);
fs.rmSync(fixture, { recursive: true, force: true });
writeFiles(fixture, {
  ...Object.fromEntries(mendBaseOffsets(files)),
  'expected.json': `${JSON.stringify(expected, null, 2)}\n`,
});
console.log(`Recorded fixtures/${name}`);

/** A line with nothing to strip keeps the bytes that the host wrote. */
function stripLines(content) {
  return content.replace(/[^\n]+\n/g, (line) => {
    const record = JSON.parse(line);
    const stripped = strip(record);
    if (!stripped) return '';
    return isDeepStrictEqual(stripped, record) ? line : `${JSON.stringify(stripped)}\n`;
  });
}
