import fs from 'node:fs';

/** What the user does with /hooks. */
export async function trustHooks(codex, account) {
  const { data } = await (await codex.server()).request('hooks/list', { cwds: [account.project] });
  await codex.quit();
  const untrusted = data[0].hooks.filter(({ trustStatus }) => trustStatus === 'untrusted');
  const states = untrusted.map(({ key, currentHash }) => {
    // A plugin's hook has a second hash, of the plugin's files.
    const [hash, content] = currentHash.split('/');
    return `\n[hooks.state."${key}"]\ntrusted_hash = "${hash}"\n${content ? `trusted_content_hash = "${content}"\n` : ''}`;
  });
  fs.appendFileSync(`${account.env.CODEX_HOME}/config.toml`, states.join(''));
}
