import { Codex } from '../rig/codex/host.mjs';
import { opaqueState, patch, plan, say, shell, textState } from '../rig/codex/steps.mjs';
import { fillingContext } from '../rig/script.mjs';
import { SUMMARIES } from './demo-summaries.mjs';

/** Moving sign-in to tokens: three opaque states, three text states that forget, and one more opaque state. */
export async function recordDemo(account) {
  const codex = await Codex.setUp(account);
  const thread = await codex.startThread();
  await buildTokens(thread);
  await codex.configure({ compaction: 'text' });
  await tuneTokens(thread);
  await codex.configure({ compaction: 'opaque' });
  await forget(thread);
  await codex.quit();
  return [thread];
}

async function buildTokens(thread) {
  await thread.turn('Move sign-in from cookies to tokens. The mobile app has to keep working.', [
    shell('git switch -c tokens'),
    shell('cat src/login.js'),
    shell('npm test'),
    planAt(0),
    say('The mobile app reads `user.id` and `user.name` from /v1/login, so I will only add fields to that response.'),
  ]);
  await thread.turn('no mocks for Postgres please, use the test container. And I push myself, you only commit.', [
    addFile(
      'src/tokens.js',
      "import { signingKey } from './keys.js';",
      '',
      'export const ACCESS_MINUTES = 30;',
      'export const issue = (user, now) => ({ sub: user.id, kid: signingKey(), exp: now + ACCESS_MINUTES * 60 });',
      'export const isExpired = (token, now) => token.exp <= now;',
    ),
    say(
      'Understood. Access tokens are in src/tokens.js. Where should refresh tokens live?\n\n' +
        'A. nowhere: signed and stateless, but they cannot be revoked\nB. keep refresh tokens in Postgres',
    ),
  ]);
  await thread.compact(opaqueState());

  await thread.turn('B', [
    addFile('migrations/002_refresh_tokens.sql', 'create table refresh_tokens (id text primary key, used boolean);'),
    shell('npm run migrate', 1),
    shell('npm run services'),
    fillingContext(shell('npm run migrate')),
    opaqueState(),
    say('The refresh_tokens table exists. After a reboot, `npm run services` has to run before any migration.'),
  ]);
  await thread.turn('Access tokens should last 30 minutes. Put expiry under test.', [
    addTest(
      'tokens',
      'ACCESS_MINUTES, isExpired, issue',
      'an access token lasts until its last minute',
      'const token = issue({ id: 7 }, 0);',
      'assert.equal(isExpired(token, (ACCESS_MINUTES - 1) * 60_000), false);',
    ),
    shell('npm test', 1),
    replaceLine(
      'src/tokens.js',
      'export const isExpired = (token, now) => token.exp <= now;',
      'export const isExpired = (token, now) => token.exp * 1000 <= now;',
    ),
    shell('npm test'),
    shell('git add -A && git commit -m "Issue access tokens"'),
    planAt(2),
    say('Tokens expired at once because `exp` is in seconds and the clock in milliseconds. Fixed and committed.'),
  ]);
  await thread.compact(opaqueState());
}

async function tuneTokens(thread) {
  await thread.turn('Verifying tokens is slow under load. See what you can do.', [
    replaceLine(
      'src/keys.js',
      'export const signingKey = () => `k${generation}`;',
      "import { cached } from './redis.js';\nexport const signingKey = () => cached('kid', () => `k${generation}`);",
    ),
    shell('npm run check:rotation', 1),
    shell('git restore src/keys.js'),
    shell('npm run check:rotation'),
    say('I tried caching the signing keys in Redis and undid it: after a rotation, workers kept the retired key.'),
  ]);
  await thread.compact(textState(SUMMARIES.afterRedis));

  await thread.turn('Security review came back: 15 minutes, not 30.', [
    replaceLine('src/tokens.js', 'export const ACCESS_MINUTES = 30;', 'export const ACCESS_MINUTES = 15;'),
    shell('npm test && git commit -am "Shorten access tokens to 15 minutes"'),
    say('Access tokens now last 15 minutes. Tests pass; committed, not pushed.'),
  ]);
  await thread.compact(textState(SUMMARIES.afterReview));

  await thread.turn('Now refresh tokens. Each one works once, and a reused one signs that user out everywhere.', [
    addFile('src/refresh.js', 'export const refresh = (token) => ({ id: `${token.id}+`, revoked: false });'),
    addTest(
      'refresh',
      'refresh',
      'a reused refresh token revokes its family',
      "const token = { id: 'r1' };",
      'refresh(token);',
      "assert.equal(refresh(token).revoked, true, 'second use of r1 was accepted');",
    ),
    shell('npm test', 1),
    say('Rotation is in src/refresh.js. The reuse test fails, since nothing records a token as used yet.'),
  ]);
  await thread.compact(textState(SUMMARIES.afterRefresh));
}

async function forget(thread) {
  await thread.turn('continue', [
    shell('cat migrations/002_refresh_tokens.sql'),
    planAt(2),
    say('The table has a `used` column. Next I will set it in `refresh()`.'),
  ]);
  await thread.compact(opaqueState());

  await thread.turn('Where are we with the auth tests?', [
    shell('npm test', 1),
    say('Two pass. "a reused refresh token revokes its family" still fails.'),
  ]);
  await thread.turn('Leave that for a moment. Verifying is still slow, any ideas?', [
    shell('cat src/keys.js'),
    say(
      'We could cache the signing keys in Redis; I see no sign that it has been tried. ' +
        'Also, how do I start Postgres here?',
    ),
  ]);
}

const STEPS = ['Issue access tokens', 'Store refresh tokens', 'Rotate refresh tokens on use', 'Write docs/auth.md'];

function planAt(current) {
  const status = (index) => (index < current ? 'completed' : index === current ? 'in_progress' : 'pending');
  return plan(Object.fromEntries(STEPS.map((step, index) => [step, status(index)])));
}

const added = (text) => text.replace(/^/gm, '+');
const addFile = (file, ...lines) => patch(`*** Add File: ${file}\n${added(lines.join('\n'))}`);
const replaceLine = (file, before, after) => patch(`*** Update File: ${file}\n@@\n-${before}\n${added(after)}`);

const addTest = (module, imports, title, ...body) =>
  addFile(
    `test/${module}.test.js`,
    "import assert from 'node:assert/strict';",
    "import test from 'node:test';",
    `import { ${imports} } from '../src/${module}.js';`,
    '',
    `test('${title}', () => {`,
    ...body.map((line) => `  ${line}`),
    '});',
  );
