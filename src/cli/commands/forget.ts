import { createInterface } from 'node:readline/promises';
import { Option, type Command } from 'commander';
import { quote } from 'shell-quote';
import type { Memory } from '../../app/memory.js';
import type { ForgetOptions, Forgotten, NamedThread } from '../../app/types.js';
import { MemoryctlError, UsageError } from '../../core/errors.js';
import { stripControls } from '../../core/frame.js';
import { shortThreadId } from '../../core/ids.js';
import { count } from '../../core/tokens.js';
import { example, perform, threadOption } from '../perform.js';
import { complain, folderName, nameOf } from '../terminal.js';

type Flags = ForgetOptions & { yes?: boolean; undo?: boolean };

const SHOWN = 10;

export function addForget(program: Command): void {
  program
    .command('forget')
    .summary('remove a record or a thread for good')
    .description(
      'Removes records or threads from the store, its indexes and its free pages, keeps them out of later imports, ' +
        "and names what else still holds them. A thread's subagents and runs go with it. Transcripts are never changed.",
    )
    .argument('<ref-or-thread...>', 'refs, states such as n103, or threads')
    .option('--yes', 'do not ask')
    .option('--dry-run', 'only say what would be removed')
    .addOption(new Option('--undo', 'let imports bring it back, if a transcript or backup has it').conflicts('dryRun'))
    .addOption(threadOption())
    .addHelpText('after', example('forget c_812f', 'forget 7f3a91c2 --yes'))
    .action((names: string[], flags: Flags, command: Command) =>
      flags.undo
        ? perform(
            command,
            (memory) => memory.unforget(names),
            ({ allowed }) => [`${stripControls(allowed.join(', '))} may come back. Next: memoryctl import`],
          )
        : perform(
            command,
            (memory) => forgetOnceAgreed(memory, names, flags),
            (forgotten) => render(forgotten, flags.dryRun === true),
          ),
    );
}

/** A thread as one word of a command. */
export function wordFor({ id }: NamedThread): string {
  return quote([stripControls(shortThreadId(id))]);
}

async function forgetOnceAgreed(memory: Memory, names: string[], { yes, dryRun, thread }: Flags): Promise<Forgotten> {
  if (!yes && !dryRun) {
    complain(render(await memory.forget(names, { thread, dryRun: true }), true).join('\n'));
    if (!process.stdin.isTTY) throw new UsageError('Nothing was removed. To go ahead, add --yes.');
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await terminal.question('Forget it for good? [y/N] ').catch(() => '');
    terminal.close();
    if (!/^y(?:es)?$/i.test(answer.trim())) throw new MemoryctlError('Nothing was removed.');
  }
  const forgotten = await memory.forget(names, { thread, dryRun });
  if (!forgotten.wiped && !dryRun) process.exitCode = 1;
  return forgotten;
}

function render(
  { records, threads, wiped, merges, clones, forks, copies, files }: Forgotten,
  planned: boolean,
): string[] {
  const named = threads.slice(0, SHOWN).map(({ host, id }) => nameOf(host, id));
  const what = `${threads.length > 0 ? `${count(threads.length, 'thread')} (${named.join(', ')}) and ` : ''}${count(records, 'record')}`;
  const held = [
    ...some(merges.map((ref) => `merge  ${ref}`)),
    ...some(copies.map((ref) => `copy   ${ref}`)),
    ...some(forks.map((fork) => `thread ${nameOf(fork.host, fork.id)} shares ${count(fork.records, 'record')}`)),
    ...some(clones.map(({ host, id, path }) => `clone  ${nameOf(host, id)}  ${folderName(path)}`.trimEnd())),
    ...some(files.map((file) => `file   ${folderName(file)}`)),
  ];
  const more = [...merges, ...copies].slice(0, 2 * SHOWN);
  return [
    planned
      ? `Would forget ${what}.`
      : `Forgot ${what}${wiped ? ', and wiped the free pages' : ''}. Imports will not bring it back.`,
    ...(held.length > 0
      ? [`${planned ? 'It would still be' : 'It is still'} held, whole or in part, by:`, ...held]
      : []),
    `${files.length + clones.length > 0 ? "memoryctl never changes a host's files. " : ''}Backups and bundles that you made earlier keep it.`,
    ...(more.length > 0 && !planned ? [`To remove the merges and copies too: memoryctl forget ${more.join(' ')}`] : []),
  ];
}

function some(lines: string[]): string[] {
  const rest = lines.length > SHOWN ? [`and ${lines.length - SHOWN} more (--json lists all)`] : [];
  return [...lines.slice(0, SHOWN), ...rest].map((line) => `  ${line}`);
}
