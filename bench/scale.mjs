// Ten times the records may take ten times the time and memory, and no more. An import's time has the same target
// at both sizes instead: four times a bare FTS5 load.
import fs from 'node:fs';
import { writeMessages } from './data.mjs';
import { commonWords, loadBare, rareWords, storeBytes } from './search.mjs';
import { CLI, median, ratioOf, timed, times, withHome } from './support.mjs';

const [IMPORT, BARE] = ['import, ms', 'bare FTS5 load, ms'];

export async function scale() {
  const [small, large] = [await costsAt(100_000), await costsAt(1_000_000)];
  const growth = Object.keys(small).map((name) => {
    const [before, after] = [small, large].map((costs) => Math.round(costs[name]).toLocaleString('en'));
    const most = name === IMPORT || name === BARE ? undefined : 10;
    return times(`1,000,000 records to 100,000: ${name}`, large[name] / small[name], most, `${after} to ${before}`);
  });
  return [...growth, ratioOf('Import of 1,000,000 records, to a bare FTS5 load', 4, [[large[IMPORT], large[BARE]]])];
}

function costsAt(records) {
  return withHome((home) => {
    const peak = home.write('peak', '');
    const probe = home.write(
      'probe.cjs',
      `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
    );
    const cost = (name, runs, argsFor) => {
      const took = Array.from({ length: runs }, (_, run) =>
        timed(() => home.node(['--require', probe, CLI, ...argsFor(run)])),
      );
      return { [`${name}, ms`]: median(took), [`${name}, MB of memory`]: Number(fs.readFileSync(peak, 'utf8')) / 1000 };
    };
    const { file } = writeMessages(home, records);
    return {
      ...cost('import', 1, () => ['import', file]),
      'store, MB': storeBytes(home) / 1e6,
      ...cost('common words', 7, (run) => ['recall', commonWords(run)]),
      ...cost('rare words', 7, (run) => ['recall', rareWords(run)]),
      // Last, since a child process inherits the peak memory of this one.
      [BARE]: timed(() => loadBare(home, file)),
    };
  });
}
