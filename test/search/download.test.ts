// The model's download, from a hub, a CDN and a proxy on loopback.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_MODEL } from '../../src/search/embedding/model-choice.js';
import { findModel } from '../../src/search/embedding/model-files.js';
import { MODELS, newHome, ran, user } from '../support/home.js';

const MODEL = 'Xenova/all-MiniLM-L6-v2';
const PINNED = `/${MODEL}/resolve/751bff37182d3f1213fa05d7196b954e230abad9`;
const FILES = [`${PINNED}/tokenizer.json`, `${PINNED}/onnx/model_quantized.onnx`];
const RECORDS = [
  ran('npm run migrate', 1, 'Error: connect ECONNREFUSED 127.0.0.1:5432', { id: 'outage' }),
  user('Customers complain that the checkout page takes ages to appear.'),
];

/** The default model's real file, whatever model and revision the URL names. */
const realFile = (url) => fs.readFileSync(path.join(MODELS, MODEL, url.replace(/^.*\/resolve\/\w+/, '')));
const serveFile = (request, response) => response.end(realFile(request.url));

async function startServer(answer = serveFile) {
  if (!findModel(MODELS, DEFAULT_MODEL)) await newHome({ embed: true }).memory.embed();
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers, at: Date.now() });
    answer(request, response, requests.length);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { server, requests, url: `http://127.0.0.1:${server.address().port}` };
}

/** A user with no model yet, and none of this machine's own proxy or token. */
async function homeUsing(hub, env = {}) {
  const home = newHome({ env: { MEMORYCTL_EMBED: '', HF_ENDPOINT: hub.url, ...env } });
  await home.importRecords(RECORDS);
  return home;
}

test('the pinned revision is downloaded once, and can be taken from a folder of its own', async () => {
  const hub = await startServer();
  const home = await homeUsing(hub);
  const first = await home.start(['--json', 'embed']);
  expect([JSON.parse(first.stdout), first.stderr]).toEqual([
    { embedded: 2, pending: 0 },
    expect.stringContaining('Downloading'),
  ]);
  expect(await home.memory.embed()).toEqual({ embedded: 0, pending: 0 });

  const offline = await homeUsing(hub, { MEMORYCTL_MODELS: path.join(MODELS, MODEL) });
  expect((await offline.memory.recall('database is down')).mode).toBe('hybrid');
  expect(hub.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual(
    FILES.map((url) => [url, undefined]),
  );
});

test('another model is taken from main, with the first weights that it has', async () => {
  const hub = await startServer((request, response) => {
    if (request.url.endsWith('model_quantized.onnx')) response.writeHead(404).end('Entry not found');
    else response.end(realFile(request.url.replace('model.onnx', 'model_quantized.onnx')));
  });
  expect(await (await homeUsing(hub)).memory.embed({ model: 'acme/mini' })).toEqual({ embedded: 2, pending: 0 });
  expect(hub.requests.map(({ url }) => url.replace('/acme/mini/resolve/main/', ''))).toEqual([
    'onnx/model_quantized.onnx',
    'onnx/model.onnx',
    'tokenizer.json',
  ]);
});

test('with a bad download, recall works by words, says why, and does not ask again at once', async () => {
  const hub = await startServer((request, response) => response.end(realFile(request.url).subarray(0, -1)));
  const home = await homeUsing(hub);
  expect(await home.memory.recall('ECONNREFUSED')).toMatchObject({
    mode: 'lexical',
    note: expect.stringContaining('checksum'),
    results: [{ externalId: 'outage' }],
  });
  expect((await home.memory.recall('ECONNREFUSED')).note).toContain('memoryctl embed');
  expect(hub.requests).toHaveLength(1);
  await expect(home.memory.embed()).rejects.toThrow(/MEMORYCTL_MODELS/);
  expect(fs.readdirSync(path.join(home.env.MEMORYCTL_HOME, 'models', MODEL))).toEqual([]);
});

test('MEMORYCTL_EMBED=off downloads nothing', async () => {
  const hub = await startServer();
  const { memory } = await homeUsing(hub, { MEMORYCTL_EMBED: 'off' });
  expect([(await memory.recall('migrate')).mode, (await memory.embed()).embedded]).toEqual(['lexical', 0]);
  expect(hub.requests).toEqual([]);
});

test('a 429 is tried again, no sooner than the hub asks', async () => {
  const hub = await startServer((request, response, count) =>
    count === 1 ? response.writeHead(429, { 'retry-after': '2' }).end('Slow down') : serveFile(request, response),
  );
  expect(await (await homeUsing(hub)).memory.embed()).toEqual({ embedded: 2, pending: 0 });
  expect(hub.requests.map(({ url }) => url)).toEqual([FILES[0], ...FILES]);
  expect(hub.requests[1].at - hub.requests[0].at).toBeGreaterThan(1900);
});

test.each([
  [429, 4, 'the hub is limiting requests'],
  [401, 1, 'HF_TOKEN was refused'],
])('a hub that keeps answering %i is asked %i times, and the error says why', async (status, times, cause) => {
  const hub = await startServer((_, response) => response.writeHead(status, { 'retry-after': '1' }).end('No'));
  const { status: exit, stderr } = await (await homeUsing(hub, { HF_TOKEN: 'dummy-token' })).start(['embed']);
  expect([exit, stderr, hub.requests.length]).toEqual([1, expect.stringContaining(`HTTP ${status} (${cause})`), times]);
  expect(stderr).not.toContain('dummy-token');
});

test('HF_TOKEN goes to the hub, through its own redirects, and not to the CDN', async () => {
  const cdn = await startServer();
  const hub = await startServer(({ url }, response) =>
    response.writeHead(302, { location: url.startsWith('/moved') ? cdn.url + url : `/moved${url}` }).end(),
  );
  expect((await (await homeUsing(hub, { HF_TOKEN: 'dummy-token\r\n' })).memory.embed()).embedded).toBe(2);
  expect(hub.requests.map(({ headers }) => headers.authorization)).toEqual(Array(4).fill('Bearer dummy-token'));
  expect(cdn.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test('HTTP_PROXY carries the download, unless NO_PROXY names the hub', async () => {
  const [hub, proxy] = [await startServer(), await startServer()];
  const HTTP_PROXY = proxy.url.replace('http://', '');
  await (await homeUsing(hub, { HTTP_PROXY })).memory.embed();
  expect([proxy.requests.map(({ url }) => url), hub.requests]).toEqual([FILES.map((file) => hub.url + file), []]);
  await (await homeUsing(hub, { HTTP_PROXY, NO_PROXY: 'localhost,127.0.0.1' })).memory.embed();
  expect([proxy.requests.length, hub.requests.length]).toEqual([2, 2]);
});

test("https_proxy is asked for a tunnel with its own password, and does not see the hub's token", async () => {
  const [hub, proxy] = [await startServer(), await startServer()];
  const tunnels = [];
  proxy.server.on('connect', ({ url, headers }, socket) => {
    tunnels.push([url, headers['proxy-authorization'], headers.authorization]);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  const env = { https_proxy: proxy.url.replace('//', '//dev:dummy-word@'), HF_TOKEN: 'dummy-token' };
  const { stderr } = await (await homeUsing({ url: hub.url.replace('http', 'https') }, env)).start(['embed']);
  expect(tunnels).toEqual([[new URL(hub.url).host, `Basic ${btoa('dev:dummy-word')}`, undefined]]);
  expect(stderr).toMatch(/Could not download .*Proxy response \(403\)/);
  expect(stderr).not.toContain('dummy-');
});
