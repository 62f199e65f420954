import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import * as codex from '../support/codex.js';
import { newHome } from '../support/home.js';
import { connect } from '../support/mcp.js';

test('the server ends the embedder that it started', async () => {
  const home = newHome({ embed: true });
  await home.memory.embed();
  const said = Array.from({ length: 3000 }, (_, index) =>
    codex.typed(`Crossing ${index} left the north pier on time.`),
  );
  codex.writeRollout(home, said);
  const { client, text } = await connect(home);
  await text('ctx_status', {});
  const { pid } = client.transport;
  const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  const commandOf = (child) =>
    fs.existsSync(`/proc/${child}`) ? fs.readFileSync(`/proc/${child}/cmdline`, 'utf8') : '';
  expect(children.map(commandOf)).toEqual([expect.stringContaining('embed')]);
  await client.close();
  await vi.waitFor(() => expect(children.map(commandOf)).toEqual(['']), 5000);
});
