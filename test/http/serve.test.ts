import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newHome, ran } from '../support/home.js';

const FAILING = ['--', 'sh', '-c', 'seq 3000; echo "Error: boom"; seq 3000; exit 3'];

async function serve(...flags) {
  const home = newHome();
  const running = home.start(['--json', 'serve', '--port', '0', ...flags]);
  onTestFinished(async () => {
    running.child.kill();
    await running;
  });
  const { url, tokenFile } = await vi.waitFor(() => JSON.parse(running.output.stdout), { timeout: 60_000 });
  const token = fs.readFileSync(tokenFile, 'utf8').trim();
  const headers = { authorization: `Bearer ${token}` };
  const ask = (route, init = {}) => fetch(`${url}/v1/${route}`, { ...init, headers: { ...headers, ...init.headers } });
  return { home, running, url, tokenFile, headers, ask, client: newHome({ env: { MEMORYCTL_TOKEN: token } }) };
}

test('it listens on loopback, and only the health route needs no token', async () => {
  const { url, tokenFile, ask } = await serve();
  expect([url, fs.statSync(tokenFile).mode & 0o777]).toEqual([expect.stringMatching(/^http:\/\/127\.0\.0\.1:/), 0o600]);
  const wrong = { headers: { authorization: 'Bearer wrong' } };
  const answers = [
    fetch(`${url}/v1/health`),
    fetch(`${url}/v1/ledger`),
    ask('recover/c_0', wrong),
    ask('filter', { ...wrong, method: 'POST', body: 'x' }),
    ask('ledger'),
    ask('run'),
  ];
  expect((await Promise.all(answers)).map((each) => each.status)).toEqual([200, 401, 401, 401, 200, 404]);
});

test('run --remote runs here, and the server filters, keeps and accounts', async () => {
  const { url, client } = await serve();
  const { status, stdout } = client.cli(['run', '--remote', url, ...FAILING]);
  const recover = /Error: boom[^]*the rest: memoryctl (recover \S+ --remote \S+)\]/.exec(stdout)[1].split(' ');
  expect([status, client.cli([...recover, '--lines', '3001']).stdout]).toEqual([3, 'Error: boom\n']);
  expect(client.cli(recover).stdout.split('\n')).toHaveLength(6002);
  expect(JSON.parse(client.cli(['--json', 'ledger', '--remote', url]).stdout).rows).toMatchObject([
    { ref: recover[1], exitCode: 3 },
  ]);
  expect(JSON.parse(client.cli(['--json', 'ledger']).stdout).rows).toEqual([]);
});

test('it takes bytes or JSON, executes nothing, and names a bad field', async () => {
  const { home, ask } = await serve();
  const post = (query, body, type = 'application/json') =>
    ask(`filter${query}`, { method: 'POST', body, headers: { 'content-type': type } });
  const bytes = Uint8Array.of(0, 255, 10, 1);
  const { ref } = await (await post('?command=touch+ran', bytes, 'application/octet-stream')).json();
  expect(new Uint8Array(await (await ask(`recover/${ref}`)).arrayBuffer())).toEqual(bytes);
  expect(
    await (await post('', JSON.stringify({ command: 'touch ran', exitCode: 2, output: 'no' }))).json(),
  ).toMatchObject({ exitCode: 2, bytesIn: 2 });
  expect(fs.existsSync(`${home.cwd}/ran`)).toBe(false);
  for (const [answer, cause] of [
    [post('', '{'), '"output"'],
    [post('?exitCode=x', '', 'text/plain'), 'exitCode'],
    [ask(`recover/${ref}?grep=(`), 'grep'],
  ]) {
    expect([(await answer).status, (await (await answer).json()).error]).toEqual([400, expect.stringContaining(cause)]);
  }
});

test("it never gives out its owner's own records", async () => {
  const { home, ask } = await serve();
  await home.importRecords([ran('env', 0, 'private')]);
  const refs = [(await home.memory.log())[0].ref, (await home.memory.filter('private')).ref];
  const answers = await Promise.all(refs.flatMap((ref) => [ask(`recover/${ref}`), ask(`ledger?ref=${ref}`)]));
  expect(answers.map((each) => each.status)).toEqual([404, 404, 404, 404]);
  expect((await (await ask('ledger')).json()).rows).toEqual([]);
});

test('a body over the limit gets 413 with the limit, announced or not, and the client still has its output', async () => {
  const { url, ask, client } = await serve('--max-body', '1000');
  for (const body of ['x'.repeat(1001), new Blob(['x'.repeat(1001)]).stream()]) {
    const answer = await ask('filter', { method: 'POST', body, duplex: 'half' });
    expect([answer.status, (await answer.json()).limit]).toEqual([413, 1000]);
  }
  expect(client.cli(['run', '--remote', url, ...FAILING])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('Error: boom'),
    stderr: expect.stringMatching(/413.*1000 bytes/),
  });
});

test('on SIGTERM it finishes the request under way; once it is gone, run --remote still gives output and status', async () => {
  const { url, headers, running, client } = await serve();
  const request = http.request(`${url}/v1/filter`, { method: 'POST', headers: { ...headers, expect: '100-continue' } });
  await once(request, 'continue');
  request.write('first half, ');
  running.child.kill('SIGTERM');
  await vi.waitFor(() => expect(fetch(`${url}/v1/health`)).rejects.toThrow(), { timeout: 8000 });
  const [response] = await once(request.end('second half'), 'response');
  expect([response.resume().statusCode, (await running).status]).toEqual([200, 0]);

  const { status, stdout, stderr } = client.cli(['run', '--remote', url, ...FAILING]);
  expect([status, stderr]).toEqual([3, expect.stringContaining(`Cannot reach ${url}`)]);
  expect(client.cli(['recover', /recover (\w+)\]/.exec(stdout)[1]]).stdout).toContain('2999');
});

test('a refusal keeps its reason while a large output is still on its way', async () => {
  const { url, client } = await serve('--max-body', '1000');
  const large = ['run', '--remote', url, '--', 'seq', '1500000'];
  expect(client.cli(large).stderr).toContain('answered 413');
  expect(client.cli(large, { env: { ...client.env, MEMORYCTL_TOKEN: 'wrong' } }).stderr).toContain('answered 401');
});

test('a server that stalls in mid-answer does not keep the output back', async () => {
  const stalling = http.createServer((request, response) => void request.resume().on('end', () => response.write('{')));
  await once(stalling.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void stalling.close());
  const result = await newHome().start(['run', '--remote', `http://127.0.0.1:${stalling.address().port}`, ...FAILING]);
  expect(result).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('Error: boom'),
    stderr: expect.stringContaining('no answer'),
  });
});
