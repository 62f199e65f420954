import { test } from 'vitest';
import { newHome } from '../support/home.js';
import { openShell } from '../support/terminal.js';

test.each([
  ['bash', '.bashrc', ['bash', '--noprofile']],
  ['zsh', '.zshrc', ['zsh', '-d']],
  ['fish', '.config/fish/completions/memoryctl.fish', ['fish', '--private']],
])('Tab completes in a real %s', async (shell, file, argv) => {
  const home = newHome().place('demo');
  home.write(file, home.cli(['completion', shell]).stdout);
  home.write('work/records.jsonl', '');
  home.write('work/remote/file', '');
  home.write('.local/share/fish/generated_completions/.keep', ''); // or fish starts to read every manual page
  const terminal = openShell(home, argv, { columns: 160 });
  await terminal.sees(/\S/);
  for (const [typed, completed] of [
    ['memoryctl thre', 'memoryctl threads'],
    ['memoryctl merge --dry', 'merge --dry-run'],
    ['memoryctl merge --to=cla', 'merge --to=claude'],
    ['memoryctl states --thread 3', 'states --thread 3c10ec1c'],
    ['memoryctl merge 3c10ec1c@l', 'merge 3c10ec1c@latest'],
    ['memoryctl import rec', 'import records.jsonl'],
    ['memoryctl -C re', '-C remote/'],
    ['memoryctl run -- whoam', 'run -- whoami'],
  ]) {
    // The mark tells a word that was completed from one that fish only suggests.
    terminal.type(`${typed}\t`);
    await terminal.sees(completed);
    terminal.type('%');
    await terminal.sees(new RegExp(`${completed} ?%`));
    terminal.press('C-u');
  }
});
