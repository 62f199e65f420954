import type { Command } from 'commander';
import { openContext } from '../../app/context.js';
import type { Setup, SetupOptions } from '../../app/setup/types.js';
import { count } from '../../core/tokens.js';
import { example, folderOf } from '../perform.js';
import { folderName, paint } from '../terminal.js';

const PIECES = {
  hooks: 'hooks',
  mcp: 'MCP server',
  permissions: 'allow rules for the tools that only read',
  skill: 'skill',
  sandbox: 'the store as a writable root',
};
const VERBS = {
  create: ['Created', 'Would create'],
  edit: ['Edited', 'Would edit'],
  delete: ['Deleted', 'Would delete'],
};

export function addSetup(program: Command): void {
  program
    .command('setup')
    .summary('install the hooks, MCP server and skill in a host')
    .description(
      "Installs memoryctl in a host's user settings, and shows each change. Run it again to change the options.",
    )
    .argument('<host>', 'such as claude or codex')
    .option('--dry-run', 'show the changes, and write nothing')
    .option('--remove', 'take out what setup put in; the store stays')
    .option('--allow-exec', 'add the MCP tools that run code, confined by the operating system')
    .option('--allow-network', 'let that code use the network')
    .option('--filter-output', 'replace long successful output with its filtered form (claude only)')
    .addHelpText('after', example('setup claude', 'setup codex --dry-run', 'setup claude --remove'))
    .action(act);
}

async function act(host: string, options: SetupOptions, command: Command): Promise<void> {
  const { setup } = await import('../../app/setup/setup.js');
  const result = setup(openContext({ cwd: folderOf(command) }), host, options);
  const lines = command.optsWithGlobals().json ? [JSON.stringify(result)] : render(result, options);
  process.stdout.write(`${lines.join('\n')}\n`);
}

function render({ host, changes, notes, dryRun }: Setup, { remove }: SetupOptions): string[] {
  const lines = changes.flatMap(({ file, action, pieces, diff }) => {
    const heading = `${VERBS[action][Number(dryRun)]} ${folderName(file)}: ${pieces.map((piece) => PIECES[piece]).join(', ')}`;
    const changed = diff.split('\n');
    if (pieces.includes('skill') && action !== 'edit')
      return [`${paint('bold', heading)} (${count(changed.length, 'line')})`];
    return [
      paint('bold', heading),
      ...changed.map((line) => `  ${paint(line.startsWith('+') ? 'green' : 'red', line)}`),
    ];
  });
  const unchanged = `Nothing to change: ${host} is ${remove ? 'not' : 'already'} set up.`;
  const done = remove
    ? 'The store was kept.'
    : `Check it: memoryctl doctor   Undo it: memoryctl setup ${host} --remove`;
  const last = dryRun ? 'Nothing was written. To do it, leave out --dry-run.' : done;
  return [...(changes.length > 0 ? lines : [unchanged]), ...notes, ...(changes.length > 0 ? [last] : [])];
}
