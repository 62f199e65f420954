import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/core/redact.js';

// Put together here, so that no scanner takes this file for a leak.
const filler = (length) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(8).slice(0, length);

test.each([
  ['token ', `ghp_${filler(36)}`, ' refused'],
  ['', `sk-ant-api03-${filler(60)}`, ''],
  ['key=', `sk-proj-${filler(40)}`, '&x=1'],
  ['', `AKIA${filler(16).toUpperCase()}`, '\n'],
  ['', `eyJ${filler(20)}.eyJ${filler(30)}.${filler(30)}`, ''],
  ['postgres://app:', 'hunter2!', '@db/shop'],
  ['curl -H "Authorization: Bearer ', filler(24), '"'],
  ['export DB_PASSWORD=', 'correcthorse', '\n'],
  ['{"api_key": "', filler(20), '"}'],
  ['mysql --password ', 'letmein', ' shop'],
  ['the password is ', 'Tr0ub4dor', ' for now'],
  ['-----BEGIN RSA PRIVATE KEY-----', `\n${filler(64)}\n${filler(64)}\nAB==`, '\n-----END RSA PRIVATE KEY-----'],
  ['-----BEGIN PRIVATE KEY-----', `\\n${filler(64)}`, ''],
  [
    '     1\t-----BEGIN EC PRIVATE KEY-----',
    `\n     2\t${filler(64)}\n     3\tAB==`,
    '\n     4\t-----END EC PRIVATE KEY-----',
  ],
  ['1→-----BEGIN PRIVATE KEY-----', `\n2→${filler(64)}\n3→${filler(64)}`, '\nThat is all'],
  ['k.pem:1:-----BEGIN PRIVATE KEY-----', `\nk.pem-2-${filler(64)}`, ''],
  ['------BEGIN PRIVATE KEY-----', `\n-${filler(64)}\n-AB==`, '\n------END PRIVATE KEY-----'],
  [' -----BEGIN PRIVATE KEY-----', `\n-${filler(64)}\n-AB==\n+${filler(64)}\n+CD==`, '\n -----END PRIVATE KEY-----'],
  ['+-----BEGIN RSA PRIVATE KEY-----', `\n+Proc-Type: 4,ENCRYPTED\n+\n+${filler(64)}`, ''],
  ['"-----BEGIN PRIVATE KEY-----', `\\n" +\n  "${filler(64)}`, '\\n"'],
  ...['SECRET_KEY_BASE', 'RAILS_MASTER_KEY', 'APP_KEY', 'FERRY_KEY'].map((name) => [`${name}=`, filler(32), '\n']),
  ['APP_KEY=', `base64:${filler(43)}=`, ''],
  ['PASS=', 'opensesame', ' ./deploy'],
  ['MYSQL_PWD=', 'opensesame', ''],
  ['aws_secret_access_key     = ', filler(40), ''],
  ['api_key: str = "', filler(24), '"'],
  ['const apiKey: string = "', filler(24), '";'],
  ["'password' => '", 'opensesame', "',"],
  ['password := "', 'opensesame', '"'],
  ['<password>', 'opensesame', '</password>'],
  ['  POSTGRES_PASSWORD: ', 'opensesame', '\n'],
  ['db:\n  password: ', 'opensesame', '\n'],
  ['**Password:** ', 'Sesame4Ever', ''],
  ['my api key is ', '9f2c4e6a8b0d1f3e5a7c9b2d4f6e8a0c', '.'],
  ['mysql -u root -p', 'opensesame', ' shop'],
  ["sshpass -p '", 'open sesame', "' ssh ferry"],
  ['redis-cli -h cache -a ', 'opensesame', ' ping'],
  ["CREATE USER app WITH PASSWORD '", 'sesame', "';"],
  ['postgres://app:', 's@same4', '@db/shop'],
  ['https://', filler(40), '@example.com/ferry.git'],
  ['https://example.com/a?sv=1&sig=', `${filler(30)}%3D`, '&sp=r'],
  ['Cookie: theme=dark; session=', filler(24), '; lang=en'],
  ['{"auth": "', filler(28), '"}'],
  ['    client-key-data: ', filler(200), '\n'],
  ['"done\\n', `ghp_${filler(36)}`, '\\n"'],
  ['"done\\nPASS=', 'opensesame', '\\n"'],
  ['{\\"password\\": \\"', 'open sesame', '\\"}'],
  ['DB_PASSWORD="', 'open sesame now', '" make'],
  ['DB_PASSWORD=', 'sesame&more', ' && make'],
  ['/login?password=', 'opensesame', '&next=home'],
  ['Server=db;Password=', 'opensesame', ';User Id=app'],
  ['connect(password=', 'sesame42', ')'],
])('masks %s…', (before, secret, after) => {
  expect(maskSecrets(before + secret + after).replace(/\[secret\]|\*\*\*/, '#')).toBe(`${before}#${after}`);
});

test.each([
  'const token = readToken(request);',
  'token: expired',
  'API_KEY=$API_KEY',
  'password = process.env.PASSWORD',
  'max_tokens: 100000',
  'commit 4be19d0c2f7a8b1e3d5f60718293a4b5c6d7e8f9',
  'see task-management-and-scheduling-service',
  'secret: src/auth/secret2.ts:12',
  'the token is refreshed every 15 minutes',
  'connect(user=user, password=password)',
  'connect(password=entered, port=port)',
  '{"password": "required"}',
  'password: "Password must be 12 chars"',
  'first_pass=results',
  'test_pass: 12.5ms',
  '--- PASS: TestLogin2 (0.01s)',
  'OLD_PWD=/srv/ferry2/app',
  'PWD=/srv/ferry2',
  'CACHE_KEY=users-v2-by-region',
  'SORT_KEY=created_at',
  'DB_PASSWORD: missing from the environment',
  'password: string;',
  'if (password === expected2) return;',
  'mysql -u root -p shop',
  'docker run --name mysql -p3306:3306 mysql',
  'ssh://git@example.com:2222/ferry.git',
  'Set-Cookie: theme=dark; Path=/accounts/settings/display',
  'usage: login <password> [options]',
  'if (line === "-----BEGIN PRIVATE KEY-----") return parse(line);',
])('leaves alone: %s', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test('never lengthens a text', () => {
  const piece = fc.constantFrom(
    'password=',
    'x://a:',
    'abc1',
    '@',
    ' ',
    '"',
    'Bearer ',
    'TOKEN=',
    `ghp_${filler(36)}`,
    'é',
    "'",
    'mysql -p',
    'Cookie: sid=',
    '-----BEGIN PRIVATE KEY-----',
    '\n',
    ')',
  );
  const property = fc.property(
    fc.array(piece, { maxLength: 12 }),
    (pieces) => Buffer.byteLength(maskSecrets(pieces.join(''))) <= Buffer.byteLength(pieces.join('')),
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
