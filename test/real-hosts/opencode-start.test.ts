// Once it has a plugin, OpenCode 1 waits at each start for npm to install a package in its config folders.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Account, listFiles, writeFiles } from './rig/account.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';
import { OpenCode } from './rig/opencode/host.mjs';

const PACKAGE = '@opencode-ai/plugin';

/** A package registry on loopback that is `down`, `silent` or `up`. */
async function startRegistry(account) {
  const version = (await account.run('opencode', ['--version'])).trim();
  writeFiles(account.home, {
    'package/package.json': JSON.stringify({ name: PACKAGE, version, type: 'module', main: 'index.js' }),
    'package/index.js': "export const depth = '9 m';\n",
  });
  await account.run('tar', ['-C', account.home, '-czf', `${account.home}/package.tgz`, 'package']);
  const registry = { state: 'down', waiting: 0 };
  const server = http.createServer((request, response) => {
    const versions = { [version]: { name: PACKAGE, version, dist: { tarball: `${registry.url}/package.tgz` } } };
    if (registry.state === 'silent') registry.waiting++;
    else if (registry.state === 'down') response.writeHead(503).end();
    else if (request.method === 'POST')
      response.end('{}'); // npm's audit
    else if (request.url === '/package.tgz') response.end(fs.readFileSync(`${account.home}/package.tgz`));
    else response.end(JSON.stringify({ name: PACKAGE, versions }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(registry, { url: `http://127.0.0.1:${server.address().port}` });
}

test('OpenCode 1 starts offline without pauses, leaves no lock, and installs its package once it is online', async () => {
  const account = new Account();
  const memoryctl = new Memoryctl(account);
  const opencode = await OpenCode.setUp(account, { hasPackage: false });
  onTestFinished(() => opencode.quit());
  const registry = await startRegistry(account);
  const config = `${account.env.XDG_CONFIG_HOME}/opencode`;
  writeFiles(account.home, {
    // With these pauses, a start that is not given shorter ones never ends.
    '.npmrc': `registry=${registry.url}\nfetch-retry-mintimeout=3600000\nfetch-retry-maxtimeout=3600000\n`,
    'package.json': '{}',
    // `opencode run` exits during an install only by chance. With this, the server does so when it is told to.
    '.config/opencode/plugins/exit.js':
      "export const Exit = async () => (process.on('SIGTERM', () => process.exit()), {});",
    '.opencode/bin/readme': "OpenCode's own installer makes this folder.",
  });
  await memoryctl.text('setup', 'opencode');
  await opencode.startThread();

  registry.state = 'silent';
  await opencode.post('/instance/dispose', {});
  const restarting = opencode.startThread().catch(() => {});
  await vi.waitUntil(() => registry.waiting >= 2, 120_000);
  await opencode.quit();
  await restarting;
  expect(listFiles(`${account.env.XDG_STATE_HOME}/opencode/locks`)).toEqual([]);

  registry.state = 'up';
  writeFiles(config, {
    'plugins/mine.js': `import fs from 'node:fs';
      import { depth } from '${PACKAGE}';
      export const Mine = async () => (fs.writeFileSync('${account.home}/depth', depth), {});`,
  });
  await opencode.startThread();
  expect(fs.readFileSync(`${account.home}/depth`, 'utf8')).toBe('9 m');
  await memoryctl.text('setup', 'opencode', '--remove');
  for (const folder of [config, `${account.home}/.opencode`]) {
    expect(Object.keys(JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8')))).toEqual(['dependencies']);
    expect(fs.existsSync(`${folder}/.npmrc`)).toBe(false);
  }
});
