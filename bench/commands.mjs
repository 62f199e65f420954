// What the other commands cost.
import path from 'node:path';
import { summaries, writeTranscripts } from './data.mjs';
import { jsonl, withHome } from './support.mjs';

export function run() {
  return withHome((home) => {
    for (let block = 0, bytes = 0; bytes < 200e6; block++) {
      const lines = Array.from(
        { length: 100_000 },
        (_, n) => `worker 3 finished step ${block * 100_000 + n}: nothing to report\n`,
      ).join('');
      home.write('work/output.txt', lines);
      bytes += lines.length;
    }
    return [
      home.againstNode('run -- true', 3, () => ['run', '--', 'true']),
      // The first line differs, since an output that the store has already is not written again.
      home.againstNode('run with 200 MB of output', 70, (n) => ['run', '--', 'sh', '-c', `echo ${n}; cat output.txt`], {
        runs: 3,
      }),
    ];
  });
}

/** The least that finds what is new: list all transcripts and stat the project's, since an append changes no folder. */
const listAndStat = (projects) => `for (const home of [process.env.CODEX_HOME, process.env.CLAUDE_CONFIG_DIR])
  fs.readdirSync(home, { recursive: true }).forEach((name, at) => at % ${projects} || fs.statSync(home + '/' + name));`;

export async function transcripts() {
  const among = (name, projects) =>
    withHome((home) => {
      writeTranscripts(home, 2000, (n) =>
        (n >> 1) % projects === 0 ? home.cwd : path.join(home.root, `project${(n >> 1) % projects}`),
      );
      if (home.json(['import']).threads !== 2000) throw new Error('not every transcript was imported');
      return [['recall', 'build'], ['status'], ['threads']].map((args) =>
        home.againstNode(`${args[0]} among 2,000 unchanged transcripts ${name}, to listing them`, 3, () => args, {
          runs: 21,
          script: listAndStat(projects),
        }),
      );
    });
  return [...(await among('of 20 projects', 20)), ...(await among('all of this project', 1))];
}

export function states() {
  return withHome((home) => {
    home.cli(['import', home.write('states.jsonl', jsonl(summaries(500)))]);
    return [
      home.againstNode('status on a thread of 500 states', undefined, () => ['status'], { runs: 5 }),
      home.againstNode('merge of all 500', undefined, () => ['merge', 'n1..n500', '--dry-run'], { runs: 3 }),
    ];
  });
}
