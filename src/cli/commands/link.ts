import type { Command } from 'commander';
import type { LinkOptions, Project } from '../../app/link.js';
import type { Lines } from '../../core/labels.js';
import { count } from '../../core/tokens.js';
import { example, perform } from '../perform.js';
import { folderName } from '../terminal.js';

const MAX_ORPHANS = 15;

export function addLink(program: Command): void {
  program
    .command('link')
    .summary("join another folder's memory to this project")
    .description(
      'Makes this folder and another one project, with the same threads and pins. The other may be gone. Most moves and ' +
        "clones are recognised without this. With no folder, lists this project's folders and those that could be linked.",
    )
    .argument('[folder]')
    .option('--remove', 'part the folder from this project; each keeps its own threads')
    .addHelpText('after', example('link', 'link ~/old/ferry', 'link --remove ~/old/ferry'))
    .action((folder: string | undefined, options: LinkOptions, command: Command) =>
      perform(
        command,
        (memory) => memory.link(folder, options),
        (project) => render(project, folder === undefined),
      ),
    );
}

function render({ folders, threads, orphans }: Project, withOrphans: boolean): Lines {
  const others = withOrphans ? orphans : [];
  return [
    `This project has ${count(threads, 'thread')}, from:`,
    ...folders.map(({ folder, gone }) => `  ${folderName(folder)}${gone ? '  (gone)' : ''}`),
    others.length > 0 && 'Other folders that have threads and are gone:',
    ...others.slice(0, MAX_ORPHANS).map((folder) => `  ${folderName(folder)}`),
    others.length > MAX_ORPHANS && `  and ${others.length - MAX_ORPHANS} more (--json lists all)`,
    withOrphans && 'To add a folder: memoryctl link <folder>',
    folders.length > 1 && 'To part one from it: memoryctl link --remove <folder>',
  ];
}
