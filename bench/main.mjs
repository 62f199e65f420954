// npm run bench [-- suite...]: prints each figure beside its target, and exits 1 if one is missed.
import os from 'node:os';
import { parseArgs } from 'node:util';
import { briefs } from './briefs.mjs';
import { run, states, transcripts } from './commands.mjs';
import { embedding } from './embedding.mjs';
import { failing } from './failing.mjs';
import { losses } from './losses.mjs';
import { locomo, outputs } from './ranking.mjs';
import { recall } from './recall.mjs';
import { scale } from './scale.mjs';
import { failures, search } from './search.mjs';

const SUITES = {
  recall,
  outputs,
  search,
  failures,
  run,
  transcripts,
  states,
  embedding,
  locomo,
  losses,
  briefs,
  failing,
  scale,
};
/** The option that gives a suite its data. */
const NEEDS = { recall: 'sessions', locomo: 'locomo', losses: 'sessions', briefs: 'sessions', failing: 'sessions' };
const USAGE = `Usage: npm run bench -- [suite...] [--locomo <file>] [--sessions <folder>] [--summaries <folder>] [--model <name or folder>] [--embed-all]
Suites: ${Object.keys(SUITES).join(', ')}. With none: all but scale, and those on real data only if it is given.`;

try {
  const { values: options, positionals } = parseArgs({
    options: {
      locomo: { type: 'string' },
      sessions: { type: 'string' },
      summaries: { type: 'string' },
      model: { type: 'string' },
      'embed-all': { type: 'boolean' },
    },
    allowPositionals: true,
  });
  const unknown = positionals.find((name) => !Object.hasOwn(SUITES, name));
  if (unknown) throw new Error(`There is no suite "${unknown}".`);
  const usual = Object.keys(SUITES).filter((name) => name !== 'scale' && (!NEEDS[name] || options[NEEDS[name]]));
  const machine = `${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, ${os.type()}, Node ${process.version}`;
  console.log(`${machine}; load ${os.loadavg()[0].toFixed(1)}. Unless said otherwise, 1x is node -e 0.`);
  for (const name of positionals.length > 0 ? positionals : usual) (await SUITES[name](options)).forEach(print);
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exitCode = 2;
}

function print({ name, value, unit, most, least, note }) {
  const missed = value > (most ?? Infinity) || value < (least ?? -Infinity);
  const target = (most ?? least) === undefined ? '' : `${missed ? 'MISSED' : 'target'} ${most ?? least}${unit}`;
  console.log(
    `${name.padEnd(72)} ${`${value.toFixed(1)}${unit}`.padStart(7)}  ${target.padEnd(11)}  ${note ?? ''}`.trimEnd(),
  );
  if (missed) process.exitCode = 1;
}
