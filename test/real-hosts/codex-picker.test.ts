import { afterEach, expect, test } from 'vitest';
import { Account } from './rig/account.mjs';
import { Codex } from './rig/codex/host.mjs';
import { opaqueState, say } from './rig/codex/steps.mjs';
import { knownFacts } from './rig/facts.mjs';
import { Memoryctl } from './rig/memoryctl.mjs';

let codex;
afterEach(() => codex?.quit());

test.for([true, false])(
  'a clone is in the picker beside its source, under its own name (daemon: %s)',
  async (daemon) => {
    const account = new Account();
    const memoryctl = new Memoryctl(account);
    codex = await Codex.setUp(account, { daemon });
    const source = await codex.startThread();
    await source.turn('Survey the pier.', [say('Nine metres (FACT-depth).')]);
    await source.compact(opaqueState());

    const { id } = await memoryctl.json('clone', 'n1');
    const { data } = await (await codex.server()).request('thread/list', { useStateDbOnly: true });
    expect(Object.fromEntries(data.map((each) => [each.id, each.name]))).toEqual({
      [source.id]: null,
      [id]: 'Restored: Survey the pier.',
    });
    expect(await memoryctl.json('clone', 'n1')).toMatchObject({ id, reused: true });
    const [{ input }] = await codex.thread(id).turn('How deep?', [say('Nine metres.')]);
    expect(knownFacts(input)).toEqual(['FACT-depth']);
  },
);
