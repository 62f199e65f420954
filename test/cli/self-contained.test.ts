// The offline commands use no network, leave no process behind, and print nothing that depends on where they run.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { isAlive } from '../../src/search/embedding/lease.js';
import { newHome, ran, summary, user } from '../support/home.js';

/** Loaded into every Node process: notes its start and end, and notes and refuses each use of the network. */
const WATCH = `
const [fs, net, dns, dgram] = ['fs', 'net', 'dns', 'dgram'].map((name) => require(name));
const note = (...words) => fs.appendFileSync(__dirname + '/watched', words.join(' ') + '\\n');
const refuse = (what) => () => { note('network', what); throw new Error(what); };
const { connect } = net.Socket.prototype, { listen } = net.Server.prototype;
const isLocal = (to) => typeof to === 'string' ? isNaN(to) : Boolean(to?.path);
net.Socket.prototype.connect = function (...args) { return isLocal(args.flat()[0]) ? connect.apply(this, args) : refuse('connect')(); };
net.Server.prototype.listen = function (...args) { return isLocal(args[0]) ? listen.apply(this, args) : refuse('listen')(); };
dns.lookup = refuse('lookup');
dgram.createSocket = refuse('datagram');
globalThis.fetch = refuse('fetch');
if (require('worker_threads').isMainThread) {
  note('start', process.pid, process.argv.slice(2).join(' '));
  process.on('exit', () => note('end', process.pid));
}`;

const RECORDS = [
  user('Never touch the migrations.', { at: '2026-03-29T00:30:00Z' }),
  summary('## Notes\n- İzmir uses `ITEM_ID` 1234567.\n- Älvsjö uses `zone_9`.', { at: '2026-03-29T00:45:00Z' }),
  ran('npm test', 1, 'Error: connect ECONNREFUSED 127.0.0.1:5432', { at: '2026-03-29T01:10:00Z' }),
  summary('## Notes\n- İzmir uses `ITEM_ID` 7654321.\n- Zagreb is next.', { at: '2026-03-29T23:45:00Z' }),
];

test('with the model in place, no command uses the network, and every process ends by itself', async () => {
  const home = newHome({ embed: true });
  await home.importRecords([user('first')]);
  await home.memory.embed();
  const env = { ...home.env, NODE_OPTIONS: `--require ${home.write('watch.cjs', WATCH)}` };
  const noted = (kind) =>
    fs
      .readFileSync(path.join(home.root, 'watched'), 'utf8')
      .split('\n')
      .flatMap((line) => (line.startsWith(kind) ? line.slice(kind.length + 1) : []));
  for (const args of [
    ['import', home.write('more.json', JSON.stringify(RECORDS))],
    ['recall', 'database is down'],
    ['merge', 'n1', 'n2', '--to', 'codex'],
    ['handoff', '--thread', 't1', '-o', 'bundle.json'],
    ['run', '--', 'echo', 'done'],
    ['doctor'],
    ['setup', 'claude'],
    ['mcp'],
  ])
    expect([args, home.cli(args, { env, input: '' }).status]).toEqual([args, 0]);
  const running = () =>
    noted('start')
      .map((line) => line.split(' ')[0])
      .filter((pid) => !noted('end').includes(pid) && isAlive(Number(pid)));
  await vi.waitFor(() => expect(running()).toEqual([]), { timeout: 60_000, interval: 100 });
  expect(noted('network')).toEqual([]);

  // The watch does see the one download, and refuses it before anything is sent.
  home.cli(['embed'], { env: { ...env, MEMORYCTL_MODELS: path.join(home.root, 'no-models') } });
  expect(noted('network')).toContain('connect');
});

test('a filter, a diff and a merge give the same bytes in another store, time zone and language', async () => {
  const log = Array.from({ length: 3000 }, (_, n) => (n === 1500 ? 'ERROR: İ failed' : `step ${n} of 3000`)).join('\n');
  const answers = [];
  for (const env of [
    { TZ: 'UTC', LC_ALL: 'C' },
    { TZ: 'Pacific/Kiritimati', LC_ALL: 'tr_TR.UTF-8' },
  ]) {
    const home = newHome({ env });
    await home.importRecords(RECORDS);
    const json = (args, input) => JSON.parse(home.cli(['--json', ...args], { input }).stdout);
    const { ref, text } = json(['filter', '--command', 'make', '--exit-code', '2'], log);
    answers.push([text.replaceAll(ref, 'REF'), json(['diff', 'n1', 'n2']), json(['merge', 'n1', 'n2'])]);
  }
  expect(answers[0][0]).toContain('İ failed');
  expect(answers[1]).toEqual(answers[0]);
});
