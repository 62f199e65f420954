// Import, size and search at 100,000 records.
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { DRIVER } from '../scripts/sqlite.mjs';
import { randomFrom, WORDS, writeMessages } from './data.mjs';
import { recordedOutputs } from './ranking.mjs';
import { CLI, jsonl, ratioOf, timed, times, withHome } from './support.mjs';

const { default: Database } = await import(DRIVER);

const RECORDS = 100_000;
const REALLY_EMBEDDED = 300;

export const commonWords = (run) => `test failed error ${WORDS[50 + run]}`;
export const rareWords = (run) => `${WORDS[9000 + run]} ${WORDS[12_000 + run]}`;

export function search({ 'embed-all': embedAll }) {
  return withHome(async (home) => {
    const { file, bytes } = writeMessages(home, RECORDS);
    const bare = timed(() => loadBare(home, file));
    const figures = [
      ratioOf('Import of 100,000 records, to a bare FTS5 load', 4, [[timed(() => home.cli(['import', file])), bare]]),
      times(
        'Store without vectors, to its text',
        storeBytes(home) / bytes,
        2.5,
        `${(bytes / 1e6).toFixed(0)} MB of text`,
      ),
    ];
    if (home.json(['recall', 'lib/part77777.ts']).results[0]?.externalId !== 'm77777')
      throw new Error('recall missed a path');
    figures.push(
      home.againstNode('recall by words, common', 3, (run) => ['recall', commonWords(run)]),
      home.againstNode('recall by words, rare', 3, (run) => ['recall', rareWords(run)]),
      home.againstNode('recall of a misspelt word', undefined, (run) => [
        'recall',
        WORDS[9000 + run].replace(/(?<=^...)(.)(.)/, '$2$1'),
      ]),
    );
    if (embedAll) home.embed();
    else fillVectors(home);
    if (home.json(['recall', 'test'], { env: home.hybrid }).mode !== 'hybrid')
      throw new Error('the model is not in use');
    figures.push(
      home.againstNode('Hybrid recall, model load included', 10, (run) => ['recall', commonWords(run)], {
        env: home.hybrid,
      }),
      await warmSearch(home),
    );
    return figures;
  });
}

/** Outputs cost more than messages do: they are unpacked, folded, judged and filtered. */
export function failures() {
  return withHome((home) => {
    const outputs = recordedOutputs();
    const runs = Array.from({ length: 5000 }, (_, n) => {
      const run = outputs[n % outputs.length];
      return { ...run, thread: `t${Math.floor(n / 500)}`, id: `c${n}`, output: `${run.output}done in ${n}.0s` };
    });
    home.cli(['import', home.write('runs.jsonl', jsonl(runs))]);
    return ['last error', 'why did the build fail'].map((query) =>
      home.againstNode(`recall "${query}" among 5,000 runs, by words`, undefined, () => ['recall', query]),
    );
  });
}

export function storeBytes({ words: { MEMORYCTL_HOME: folder } }) {
  return fs.readdirSync(folder).reduce((sum, name) => sum + fs.statSync(path.join(folder, name)).size, 0);
}

export function loadBare(home, file) {
  const db = new Database(path.join(home.root, 'bare.db'));
  db.exec("CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = 'porter unicode61')");
  const insert = db.prepare('INSERT INTO texts VALUES (?)');
  // A million lines are too long for one string.
  const bytes = fs.readFileSync(file);
  db.transaction(() => {
    for (let start = 0, end; start < bytes.length; start = end + 1) {
      end = bytes.indexOf('\n', start);
      insert.run(JSON.parse(bytes.toString('utf8', start, end)).text);
    }
  })();
  db.close();
}

/** Embedding all would take a quarter of an hour or more. A few records are embedded, and the rest get blends of theirs. */
function fillVectors(home) {
  const db = new Database(path.join(home.words.MEMORYCTL_HOME, 'memory.db'));
  db.prepare('DELETE FROM unembedded WHERE record > ?').run(REALLY_EMBEDDED);
  home.embed();
  const real = db
    .prepare('SELECT data FROM vectors')
    .pluck()
    .all()
    .map((data) => Int8Array.from(data));
  const random = randomFrom(5);
  const insert = db.prepare('INSERT INTO vectors VALUES (?, ?)');
  db.transaction(() => {
    for (let key = REALLY_EMBEDDED + 1; key <= RECORDS; key++) {
      const [a, b] = [0, 1].map(() => real[Math.floor(random() * real.length)]);
      insert.run(key, Buffer.from(a.map((value, at) => (random() < 0.5 ? value : (b[at] ?? value))).buffer));
    }
  })();
  db.close();
}

/** From the request to the answer, as an MCP client sees it. */
async function warmSearch(home) {
  const client = new Client({ name: 'bench', version: '0' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: home.cwd, env: home.hybrid }),
  );
  try {
    const pairs = [];
    for (let run = 0; run < 26; run++) {
      const start = performance.now();
      const answer = await client.callTool({ name: 'ctx_search', arguments: { queries: [commonWords(run)] } });
      const took = performance.now() - start;
      if (answer.isError || !JSON.stringify(answer).includes(WORDS[50 + run])) throw new Error(JSON.stringify(answer));
      if (run >= 5) pairs.push([took, home.nodeStart()]);
    }
    return ratioOf('Hybrid ctx_search, server warm', 1, pairs);
  } finally {
    await client.close();
  }
}
