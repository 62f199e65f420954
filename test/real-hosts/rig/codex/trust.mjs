import fs from 'node:fs';

/** What the user does with /hooks. */
export async function trustHooks(codex, account) {
  const { data } = await (await codex.server()).request('hooks/list', { cwds: [account.project] });
  await codex.quit();
  const states = data[0].hooks.map(
    ({ key, currentHash }) => `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`,
  );
  fs.appendFileSync(`${account.env.CODEX_HOME}/config.toml`, states.join(''));
}
