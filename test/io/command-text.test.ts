import { expect, test } from 'vitest';
import { joinCommands, quoteWord } from '../../src/io/command-text.js';
import { pretendPlatform } from '../support/platform.js';

const RESUME = ['claude', '--resume', 'c1'];
const POWERSHELL = 'powershell -NoProfile -ExecutionPolicy RemoteSigned -Command';
const MOVE = 'Set-Location -ErrorAction Stop -LiteralPath';

test('a POSIX shell gets cd and &&', () => {
  expect(joinCommands([RESUME], '/home/dev/my ferry')).toBe("cd '/home/dev/my ferry' && claude --resume c1");
});

test.each([
  [[RESUME], undefined, 'claude --resume c1'],
  [[RESUME], 'D:\\R&D (old)', 'cmd /d /c "cd /d D:\\R^&D ^(old^) && claude --resume c1"'],
  [
    [['opencode', 'import', 'C:\\a.json'], RESUME],
    undefined,
    'cmd /d /c "opencode import C:\\a.json && claude --resume c1"',
  ],
  [[['pi', '--session-dir', "C:\\O'Neil x"]], undefined, `${POWERSHELL} "pi --session-dir 'C:\\O''Neil x'"`],
  [[RESUME], 'C:\\$a%b', `${POWERSHELL} "${MOVE} ('C:\\'+[char]36+'a'+[char]37+'b'); claude --resume c1"`],
  [[RESUME], '\\\\nas\\ferry', `${POWERSHELL} "${MOVE} \\\\nas\\ferry; claude --resume c1"`],
])('on Windows, %j in %j is a line that cmd.exe and PowerShell read alike', (commands, folder, line) => {
  pretendPlatform('win32');
  expect(joinCommands(commands, folder)).toBe(line);
});

test('on Windows, a path gets double quotes where it needs any', () => {
  pretendPlatform('win32');
  expect(['C:\\a\\b.db', 'C:\\a b.db'].map(quoteWord)).toEqual(['C:\\a\\b.db', '"C:\\a b.db"']);
});
