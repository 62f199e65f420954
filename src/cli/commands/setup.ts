import type { Command } from 'commander';
import { openContext } from '../../context/context.js';
import { joinLines } from '../../core/labels.js';
import { count } from '../../core/tokens.js';
import type { Setup, SetupOptions } from '../../setup/types.js';
import { example, printResult, workingFolder } from '../perform.js';
import { print } from '../stdout.js';
import { folderName, paint } from '../terminal.js';

const PIECES = {
  hooks: 'hooks',
  mcp: 'MCP server',
  permissions: 'allow rules for the tools that only read',
  skill: 'skill',
  sandbox: 'the store as a writable root',
  offline: 'a prompt start without a network',
};
const VERBS = {
  create: ['Created', 'Would create'],
  edit: ['Edited', 'Would edit'],
  delete: ['Deleted', 'Would delete'],
};

export function addSetup(program: Command): void {
  program
    .command('setup')
    .summary('install the hooks, MCP server and skill in your agents')
    .description(
      "Installs memoryctl in a host's user settings, and shows each change. Run it again to change the options.",
    )
    .argument('[host]', 'such as claude or codex; by default, each one that is installed')
    .option('--dry-run', 'show the changes, and write nothing')
    .option('--remove', 'take out what setup put in; the store stays')
    .option('--allow-exec', 'add the MCP tools that run code, confined by the operating system')
    .option('--allow-network', 'let that code use the network')
    .option('--filter-output', 'replace long successful output with its filtered form (claude only)')
    .addHelpText('after', example('setup', 'setup codex --dry-run', 'setup claude --remove'))
    .action(act);
}

async function act(host: string | undefined, options: SetupOptions, command: Command): Promise<void> {
  const context = openContext({ cwd: workingFolder(command) });
  if (host !== undefined) {
    const result = (await import('../../setup/set-up-host.js')).setup(context, host, options);
    return printResult(command, result, () => [
      ...render(result, options),
      ...closingLines([result], options, ` ${host}`),
    ]);
  }
  const { chooseHosts, setupEach } = await import('../../app/setup.js');
  const hosts = chooseHosts(context, options);
  if (!command.optsWithGlobals().json) print(`Found ${hosts.map(({ title }) => title).join(', ')}.\n`);
  const results = setupEach(context, hosts, options);
  const sections = results.map((result) => `\n${joinLines(render(result, options))}`);
  printResult(command, results, () => [...sections, ...closingLines(results, options, '')]);
}

function closingLines(results: Setup[], { remove, dryRun }: SetupOptions, named: string): string[] {
  if (results.every(({ changes }) => changes.length === 0)) return [];
  if (dryRun) return ['Nothing was written. To do it, leave out --dry-run.'];
  return [remove ? 'The store was kept.' : `Check it: memoryctl doctor   Undo it: memoryctl setup${named} --remove`];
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
  return [...(changes.length > 0 ? lines : [unchanged]), ...notes];
}
