import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { buildProgram } from '../src/cli/program.js';
import { routes } from '../src/http/routes.js';
import { commandFacts, libraryFacts, readFacts, toolFacts } from './support/api.js';
import { newHome, ROOT } from './support/home.js';
import { connect } from './support/mcp.js';

const SNAPSHOT = path.join(ROOT, 'fixtures/api.txt');

test('the public API has all that it ever had, and nothing that is not in its snapshot', async () => {
  const { client } = await connect(newHome(), '--allow-exec');
  const now = new Set([
    ...Object.keys(await import('../dist/index.js')).map((name) => `export ${name}`),
    ...libraryFacts(ROOT),
    ...commandFacts(await buildProgram()),
    ...toolFacts((await client.listTools()).tools),
    ...routes({}, 'token', 1).routes.flatMap(({ method, path }) => (method === 'ALL' ? [] : `route ${method} ${path}`)),
  ]);
  if (process.env.ADD_TO_API)
    fs.writeFileSync(SNAPSHOT, `${[...new Set([...readFacts(SNAPSHOT), ...now])].sort().join('\n')}\n`);
  const promised = readFacts(SNAPSHOT);
  expect(
    promised.filter((fact) => !now.has(fact)),
    'Programs rely on these',
  ).toEqual([]);
  expect(
    [...now].filter((fact) => !promised.includes(fact)),
    'To keep these for good: ADD_TO_API=1 npm test',
  ).toEqual([]);
});
