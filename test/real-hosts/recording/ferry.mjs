/** The project that the recorded agents work on. Its commands really run; its services are stand-ins. */
export const FERRY = {
  '.npmrc': 'update-notifier=false\n',
  'package.json': JSON.stringify({
    name: 'ferry',
    type: 'module',
    scripts: {
      test: 'node --test --test-reporter=spec',
      migrate: 'node scripts/migrate.js',
      services: 'node scripts/services.js',
      'check:rotation': 'node scripts/check-rotation.js',
    },
  }),
  'src/login.js': `export function login(user, response) {
  response.cookies = { session: user.id };
  return { user: { id: user.id, name: user.name } };
}
`,
  'src/keys.js': `let generation = 1;
export const rotateKey = () => generation++;
export const signingKey = () => \`k\${generation}\`;
`,
  'src/redis.js': `const entries = new Map();
export const cached = (name, load) => entries.get(name) ?? entries.set(name, load()).get(name);
`,
  'test/login.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { login } from '../src/login.js';

test('/v1/login keeps its response shape', () => {
  assert.deepEqual(login({ id: 7, name: 'Ada' }, {}).user, { id: 7, name: 'Ada' });
});
`,
  'migrations/001_users.sql': 'create table users (id bigint primary key, name text not null);\n',
  'scripts/migrate.js': `import fs from 'node:fs';
import net from 'node:net';

const socket = net.connect(5432, '127.0.0.1', () => {
  for (const name of fs.readdirSync('migrations')) console.log(\`applied \${name}\`);
  socket.end();
});
socket.on('error', (error) => {
  console.error(\`Error: \${error.message}\`);
  process.exitCode = 1;
});
`,
  'scripts/services.js': `import { spawn } from 'node:child_process';

const listen = "require('net').createServer().listen(5432, '127.0.0.1')";
spawn(process.execPath, ['-e', listen], { detached: true, stdio: 'ignore' }).unref();
setTimeout(() => console.log('Container ferry-pg-test  Started'), 1500);
`,
  'scripts/check-rotation.js': `import { rotateKey, signingKey } from '../src/keys.js';

const before = signingKey();
rotateKey();
if (signingKey() === before) {
  console.error(\`FAIL worker still signs with retired key \${before} after rotation\`);
  process.exit(1);
}
console.log(\`ok: workers moved from \${before} to \${signingKey()}\`);
`,
  'scripts/timetable.js': `for (let crossing = 1; crossing <= 700; crossing++) {
  const verdict = crossing === 650 ? 'WARN berth 4 is booked twice' : 'berth free, crew assigned';
  console.log(\`crossing \${crossing} Oban to Craignure: \${verdict}\`);
}
console.log('700 crossings checked, 1 warning');
`,
  'scripts/fares.js': `import { fare } from '../src/fares.js';

if (fare(1250, 3) !== 417) {
  console.error(\`FAIL a third of 1250 should be 417 pence, got \${fare(1250, 3)}\`);
  process.exit(1);
}
console.log('fares ok');
`,
  'src/fares.js': 'export const fare = (pence, share) => Math.floor(pence / share);\n',
};
