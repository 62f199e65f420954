import fs from 'node:fs';
import { expect, test } from 'vitest';
import { agent, newHome, ran, summary, user } from '../support/home.js';
import { openBrowser, openShell } from '../support/terminal.js';
import { madeUpKey } from '../support/keys.js';

const sgr = (code) => `\x1b[${code}m`;

async function onDemoTimeline(home = newHome().place('demo'), args = '') {
  const terminal = await openBrowser(home, args);
  await terminal.sees(/> codex 3c10ec1c .* 7 states {2}LOST +Move sign-in/);
  terminal.press('Enter');
  await terminal.sees('1 break');
  return terminal;
}

test("from the threads to the breaks, a state's items, and the diffs", async () => {
  const terminal = await onDemoTimeline();
  expect(terminal.text()).toMatch(/n4 .*LOST .*up to n3\n.*n5 .*bytes\n.*n6 .*bytes\n> .*n7 +opaque/);
  expect(terminal.text().split('\n')[23]).toMatch(/d diff {2}m merge {2}t turns {2}\/ search {2}\? keys {2}q quit/);
  terminal.press('Enter');
  await terminal.sees(/Encrypted, 1 KB/);
  terminal.press('Left', 'b', 'Enter');
  await terminal.sees(/^n4 text[^]*Constraints\n +user +The user wants no mocks[^]*tried +Caching/);
  terminal.press('Left', 'd');
  await terminal.sees(/cannot read n3[^]*Memory was lost on the way[^]*Verifying tokens is slow/);
  terminal.press('Left', 'Down', 'd');
  await terminal.sees(/^n4 -> n5 +\d dropped[^]*Access tokens last \[-30-\]\{\+15\+\} minutes/);
  expect(terminal.coloured()).toContain(`${sgr(31)}[-30-]${sgr(32)}{+15+}`);
  terminal.press('Escape');
  await terminal.sees('1 break');
  terminal.press('?');
  await terminal.sees(/^Keys[^]*r +preview the merge that repairs/);
});

test('a thread with no states opens on its turns, and t and w lead to the turns and the brief', async () => {
  const home = newHome();
  await home.importRecords([
    user('Rename the exporter.'),
    agent('The exporter is now called Writer.'),
    user('Add a retry to the upload.'),
    agent('The upload retries three times.'),
  ]);
  const terminal = await openBrowser(home);
  const turns = /2\/2\n[^]*Rename the exporter\.\n +The exporter is now called Writer\.[^]*> .*Add a retry/;
  for (const [keys, wanted] of [
    [['Enter'], turns],
    [['Enter'], /^Turn of plain t1[^]*retries three times/],
    [['Left', 'w'], /^Brief of plain t1[^]*Add a retry/],
    [['Left', 'Left'], /1 thread in this project/],
    [['t'], turns],
    [['Left', 'w'], /^Brief of plain t1[^]*Add a retry/],
  ]) {
    terminal.press(...keys);
    expect(await terminal.sees(wanted)).toMatch(/q quit\n$/);
  }
});

test('t and w lead from the states to the turns and the brief', async () => {
  const terminal = await onDemoTimeline();
  terminal.press('t');
  await terminal.sees(/^codex 3c10ec1c[^]*enter open {2}w brief/);
  terminal.press('Left', 'w');
  expect(await terminal.sees(/^Brief of codex 3c10ec1c/)).not.toContain('<memory');
});

test('a merge is previewed, written only on y, and its resume command outlives the browser', async () => {
  const home = newHome().place('demo');
  const terminal = await onDemoTimeline(home);
  terminal.press('m');
  await terminal.sees('Select two or more states');
  terminal.type('gjj G m');
  await terminal.sees(/Would merge n3\.\.n7[^]*new codex thread/);
  terminal.press('Enter', 'o');
  await terminal.sees('also between');
  terminal.press('o', 't');
  await terminal.sees(/new claude thread[^]*only these/);
  expect(await home.memory.threads()).toHaveLength(1);

  terminal.press('Left', 'm', 'y');
  const [resume] = /codex resume [\da-f-]{36}/.exec(await terminal.sees('codex resume'));
  const { clone } = await home.memory.merge(['3c10ec1c@n3', '3c10ec1c@n7']);
  expect(clone).toMatchObject({ resume, reused: true });
  terminal.press('Left');
  await terminal.sees(/n4 .*FIXED/);
  terminal.press('q');
  expect(await terminal.sees('status 0')).toContain(resume);
});

test('r repairs, and --json gives the merges at the end', async () => {
  const home = newHome().place('demo');
  const terminal = await onDemoTimeline(home, '--json');
  terminal.type('ryq');
  await terminal.sees('status 0');
  const { merges } = JSON.parse(/\{"merges".*/.exec(terminal.text('-J', '-S', '-'))[0]);
  expect(merges).toHaveLength(1);
  expect(fs.existsSync(merges[0].clone.path)).toBe(true);
});

test('search follows the typing, gives freshness, and leads to the original', async () => {
  const home = newHome().place('demo');
  const output = Array.from({ length: 3000 }, (_, n) => (n === 1500 ? 'Error: quota exhausted' : `step ${n + 1} ok`));
  await home.importRecords([ran('make upload', 2, output.join('\n'))]);
  const terminal = await openBrowser(home);
  terminal.type('/econnref');
  await terminal.sees(/fixed +npm run migrate[^]*ECONNREFUSED[^]*superseded: ran again/);
  terminal.press('C-u');
  terminal.type('zzz');
  await terminal.sees('Nothing found');
  terminal.press('BSpace', 'BSpace', 'BSpace');
  terminal.type('quota\r');
  await terminal.sees(/\$ make upload\nexit 2\n[^]*of 3,000 lines\. Press o/);
  terminal.press('o');
  await terminal.sees(/3,000 lines[^]* 1 {2}step 1 ok/);
  terminal.press('G');
  await terminal.sees(/end\n[^]*3000 {2}step 3000 ok/);
});

test('search shows a question with its conclusion, and takes a pattern', async () => {
  const home = newHome();
  await home.importRecords([user('Why is the export late?'), ran('df', 0, 'sda1 100%'), agent('The disk was full.')]);
  const terminal = await openBrowser(home);
  terminal.type('/export');
  await terminal.sees(/export late\?\n +conclusion \(agent, m_\w+\): The disk was full/);
  terminal.press('C-u', 'C-r', 'C-r');
  terminal.type('sd(.1');
  await terminal.sees(/by pattern[^]*not valid RE2/);
  terminal.type(')');
  await terminal.sees('sda1 100%');
});

test('a search by meaning, with the real model', async () => {
  const home = newHome({ embed: true });
  await home.importRecords([
    user('Rename the exporter.'),
    ran('make', 1, 'Error: connect ECONNREFUSED 127.0.0.1:5432'),
  ]);
  const terminal = await openBrowser(home);
  terminal.type('/database is down');
  await terminal.sees(/> .*failed +make.*\n.*ECONNREFUSED/);
  terminal.press('C-c');
  await terminal.sees('status 0');
});

test('of a large original it shows both ends, and the command that gives the rest', async () => {
  const home = newHome();
  const output = Array.from({ length: 30_000 }, (_, n) => `line ${n + 1} `.padEnd(99, '.')).join('\n');
  await home.importRecords([ran('make', 0, `${output}\n`)]);
  const terminal = await openBrowser(home, '--thread t1', { columns: 120 });
  terminal.type('l\roG');
  await terminal.sees('30000  line 30000 ');
  // Each end is 10,000 lines, and a page is 19.
  terminal.press('-N', '526', 'PPage');
  await terminal.sees(
    /10000 {2}line 10000 .*\n1\.0 MB not shown: memoryctl recover c_\w+ --lines 10001-20001\n20002 {2}line 20002 /,
  );
});

test("an original's lines keep their numbers past a progress bar and a masked key", async () => {
  const home = newHome();
  const key = madeUpKey({ bytes: 138, label: 'PRIVATE KEY' });
  await home.importRecords([ran('make', 0, `10%\r100%\r\n${key}done\n`)]);
  const terminal = await openBrowser(home, '--thread t1');
  terminal.type('l\ro');
  expect(await terminal.sees(/^Original[^]*1 {2}10% 100%\n[^]*\n7 {2}done/)).not.toContain(key.split('\n')[1]);
});

test('500 states: keys reach both ends, and every size of terminal is filled and no more', async () => {
  const home = newHome();
  const rule = (n) => (n < 250 ? '- The user said never to touch the billing tables.\n' : '');
  await home.importRecords(Array.from({ length: 500 }, (_, n) => summary(`${rule(n)}- Part ${n + 1} is done.`)));
  const terminal = await openBrowser(home, '--thread t1');
  await terminal.sees(/500\/500[^]*> \[ \] n500/);
  terminal.type('k'.repeat(300));
  await terminal.sees(/200\/500[^]*> \[ \] n200/);
  terminal.press('b');
  await terminal.sees(/> \[ \] n251 .*DRIFT/);
  for (const [columns, rows] of [
    [40, 12],
    [132, 50],
    [80, 24],
  ]) {
    terminal.resize(columns, rows);
    const screen = await terminal.sees(
      new RegExp(`^plain t1.*251/500\n─{${columns}}\n(?:.*\n){${rows - 3}}.*q quit\n$`),
    );
    expect(screen).toMatch(/> \[ \] n251 .*DRIFT/);
  }
  terminal.resize(20, 4);
  await terminal.sees('Too small');
  terminal.resize(80, 24);
  terminal.press('Home');
  await terminal.sees('> [ ] n1 ');
});

test('remembered text brings no escapes or secrets, and wide characters keep to their rows', async () => {
  const home = newHome();
  const escapes = '\x1b]2;hijacked\x07\x1b[2J\x1b[45m\x9b45m\x07\u202e';
  const text = `marker${escapes} API_TOKEN=abcdef123456\t${'漢字とかな👩‍👩‍👧 é\u0301 '.repeat(12)}finis`;
  const thread = `t${escapes}幅`;
  await home.importRecords(
    [user(text), summary('- Nothing yet.'), ran(`echo ${text}`, 1, text), summary(`- ${text}`)].map((record) => ({
      ...record,
      thread,
    })),
  );
  const terminal = await openBrowser(home);
  for (const [keys, wanted] of [
    ['', /1 thread[^]*marker/],
    ['\r', /marker.* 2\/2\n/],
    ['\r', /^n2 text[^]*marker[^]*finis/],
    ['\x7fd', /^n1 -> n2[^]*marker[^]*finis/],
    ['\x7fl', /^History[^]*marker/],
    ['k\r', /^command[^]*marker[^]*finis/],
    ['o', /^Original[^]*marker[^]*finis/],
    ['/漢字', /\/ 漢字█[^]*> .*\n.*marker/],
  ]) {
    terminal.type(keys);
    const screen = await terminal.sees(wanted);
    expect(screen).toMatch(/^.+\n─{80}\n(?:.*\n){21}.* quit\n$/);
    expect(screen).not.toMatch(/abcdef123456|hijacked|\u202e|\ufffd/);
    expect(terminal.coloured()).not.toContain(sgr(45));
  }
  expect(terminal.fact('pane_title')).not.toContain('hijacked');
});

test.each([
  ['q', 0],
  ['C-c', 0],
  ['SIGTERM', 143],
])('after %s the terminal and its scrollback are as they were', async (end, status) => {
  const home = newHome().place('demo');
  const terminal = openShell(home);
  terminal.type(
    `seq 100; sh -c 'echo $$ > pid; exec memoryctl browse'; echo "status $?"; stty -a | grep -o '.icanon'\r`,
  );
  await terminal.sees('LOST');
  terminal.resize(80, 12);
  await terminal.sees(/^(?:.*\n){11}.*q quit/);
  if (end === 'SIGTERM') process.kill(Number(fs.readFileSync(`${home.cwd}/pid`, 'utf8')), end);
  else terminal.press(end);
  await terminal.sees(`status ${status}\n icanon`);
  expect(['alternate_on', 'cursor_flag', 'wrap_flag'].map(terminal.fact)).toEqual(['0', '1', '1']);
  expect(terminal.text('-S', '-')).toContain('\n2\n3\n');
});

test('NO_COLOR holds, and CI changes nothing', async () => {
  const terminal = await onDemoTimeline(newHome({ env: { NO_COLOR: '1', CI: 'true' } }).place('demo'));
  expect(terminal.coloured()).not.toContain('\x1b');
});

test('an empty workspace leads to the others, and a wrong --thread is an ordinary error', async () => {
  const home = newHome().place('demo');
  const terminal = await openBrowser(home, '-C ../tmp');
  await terminal.sees('No threads in this project');
  terminal.press('Enter', 'Down', 'a');
  await terminal.sees(/codex 3c10ec1c .*LOST +~\/work/);
  terminal.press('q');
  await terminal.sees('status 0');
  terminal.type('memoryctl browse --thread nosuch; echo "status $?"\r');
  await terminal.sees(/No thread "nosuch"[^]*status 1/);
});

test('without a terminal it points to the plain commands', () => {
  expect(newHome().cli(['browse'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/needs a terminal[^]*memoryctl threads[^]*memoryctl diff/),
  });
});

test('p pins a turn in edited words, and the list of pins corrects and removes it', async () => {
  const home = newHome();
  await home.importRecords([user('Keep the fares exact today'), agent('I will.')]);
  const terminal = await openBrowser(home);
  for (const [keys, wanted] of [
    [['Enter', 'p'], /^New pin[^]*Keep the fares exact today█/],
    [['C-w', 'Enter'], /Pinned m_\w+\./],
    [['Left', 'p'], /^Pins +1 pin[^]*user +Keep the fares exact\n/],
    [['e', '!', 'Enter'], /^Pins +1 pin[^]*user +Keep the fares exact!/],
    [['n', 'Enter'], /The pin is empty/],
    [['q', 'Enter'], /^Pins +2 pins/],
    [['x'], /^Remove m_\w+\?[^]*exact!/],
    [['y'], /^Pins +1 pin/],
    [['s'], /Nothing to suggest/],
  ]) {
    terminal.press(...keys);
    await terminal.sees(wanted);
  }
  expect(await home.memory.pins()).toMatchObject([{ text: 'q', by: 'user' }]);
});
