import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { CLI, newHome, user } from '../support/home.js';

test.each([
  ['n\n', 1],
  ['y\n', 0],
])('on a terminal it asks, and %j leaves %i threads', async (answer, left) => {
  const home = newHome();
  await home.importRecords([user('Paint the funnel.')]);
  const child = spawn('script', ['-qec', `${process.execPath} ${CLI} forget t1`, '/dev/null'], home);
  let shown = '';
  child.stdout.on('data', (data) => {
    shown += data;
    if (shown.includes('[y/N]') && child.stdin.writable) child.stdin.end(answer);
  });
  expect((await once(child, 'close'))[0]).toBe(left);
  expect(await home.memory.threads()).toHaveLength(left);
});
