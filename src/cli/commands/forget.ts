import { createInterface } from 'node:readline/promises';
import { Option, type Command } from 'commander';
import type { Memory } from '../../app/memory.js';
import { MemoryctlError, UsageError } from '../../core/errors.js';
import { stripControls } from '../../core/frame.js';
import { shortThreadId } from '../../core/ids.js';
import { joinLines, type Lines } from '../../core/labels.js';
import type { ThreadKey } from '../../core/records.js';
import { count, size } from '../../core/tokens.js';
import { quoteWord } from '../../io/command-text.js';
import { readStreamText } from '../../io/text.js';
import type { ForgetOptions, Forgotten } from '../../maintenance/types.js';
import { example, perform, printResult, threadOption, withMemory } from '../perform.js';
import { warn, folderName, formatThread } from '../terminal.js';

type Flags = Omit<ForgetOptions, 'text'> & { yes?: boolean; undo?: boolean; text?: boolean };

const MAX_LISTED = 10;
const MAX_STDIN_BYTES = 1 << 20;

export function addForget(program: Command): void {
  program
    .command('forget')
    .summary('remove a record or a thread for good')
    .description(
      'Removes records or threads from the store, its indexes and its free pages, wipes their secrets from all other records, keeps both out of later imports, ' +
        "and names what else still holds them. A thread's subagents, runs and merges go with it. Transcripts are never changed.",
    )
    .argument('[ref-or-thread...]', 'refs, states such as n103, or threads')
    .option('--text', 'wipe the text on stdin from every record: for a secret that no pattern knows')
    .option('--yes', 'do not ask')
    .option('--dry-run', 'only say what would be removed')
    .addOption(
      new Option('--undo', 'let imports bring it back, if a transcript or backup has it').conflicts(['dryRun', 'text']),
    )
    .addOption(threadOption())
    .addHelpText('after', example('forget c_812f', 'forget 7f3a91c2 --yes', 'forget --text --yes < secret.txt'))
    .action(async (names: string[], flags: Flags, command: Command) => {
      if (flags.undo) return perform(command, (memory) => memory.unforget(names), renderUndo);
      const forgotten = await withMemory(command, (memory) => confirmAndForget(memory, names, flags));
      printResult(command, forgotten, () => render(forgotten, flags.dryRun === true));
    });
}

function renderUndo({ allowed }: { allowed: string[] }): Lines {
  return [`${stripControls(allowed.join(', '))} may come back. Next: memoryctl import`];
}

/** A thread's short id, quoted for a shell. */
export function quoteThreadId({ id }: ThreadKey): string {
  return quoteWord(stripControls(shortThreadId(id)));
}

async function confirmAndForget(memory: Memory, names: string[], flags: Flags): Promise<Forgotten> {
  const { yes, dryRun, thread } = flags;
  const text = flags.text ? await readSecret() : undefined;
  if (text?.trim() === '')
    throw new UsageError(
      '--text reads the text from stdin, not from an argument: memoryctl forget --text --yes < secret.txt',
    );
  if (!yes && !dryRun) {
    warn(joinLines(render(await memory.forget(names, { thread, text, dryRun: true }), true)));
    if (!process.stdin.isTTY) throw new UsageError('Nothing was removed. To go ahead, add --yes.');
    const answer = await ask('Forget it for good? [y/N] ');
    if (!/^y(?:es)?$/i.test(answer.trim())) throw new MemoryctlError('Nothing was removed.');
  }
  const forgotten = await memory.forget(names, { thread, text, dryRun });
  if (!forgotten.wiped && !dryRun) process.exitCode = 1;
  return forgotten;
}

/** Reads from stdin, since an argument would stay in the shell's history and in an agent's transcript. */
async function readSecret(): Promise<string> {
  if (process.stdin.isTTY) return ask('The text to forget: ');
  const text = await readStreamText(process.stdin, MAX_STDIN_BYTES);
  if (text === null) throw new UsageError(`The text to forget is longer than ${size(MAX_STDIN_BYTES)}.`);
  return text;
}

async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(question).catch(() => '');
  terminal.close();
  return answer;
}

function renderSecrets(
  { count: secrets, spared, records, files, deleted, undo }: Forgotten['secrets'],
  dryRun: boolean,
): Lines {
  const places = [...records, ...files.map(folderName)];
  const what = `${dryRun ? 'Would wipe' : 'Wiped'} ${count(secrets, 'secret')}`;
  const where = `from ${count(records.length, 'record')}${files.length > 0 ? ` and ${count(files.length, 'file')}` : ''}`;
  return [
    ...(places.length > 0 ? [`${what} ${where}, keeping the rest of each:`, ...listFirst(places)] : []),
    places.length === 0 &&
      secrets > 0 &&
      `No stored record that stays has ${secrets > 1 ? `any of the ${secrets} secrets` : 'the secret'}. Later imports are wiped too.`,
    ...(deleted.length > 0
      ? [
          `${dryRun ? 'Would delete' : 'Deleted'} what a repair had set aside, since it cannot be wiped:`,
          ...listFirst(deleted.map(folderName)),
        ]
      : []),
    spared > 0 &&
      `Left in other records: ${count(spared, 'password')} too short or too common to tell from other text. To wipe one: memoryctl forget --text`,
    undo && `To let later imports have the text again: memoryctl forget --undo ${undo}`,
  ];
}

function render(
  { records, threads, wiped, secrets, merges, clones, forks, copies, files }: Forgotten,
  dryRun: boolean,
): Lines {
  const named = threads.slice(0, MAX_LISTED).map(({ host, id }) => formatThread(host, id));
  const what = `${threads.length > 0 ? `${count(threads.length, 'thread')} (${named.join(', ')}) and ` : ''}${count(records, 'record')}`;
  const held = [
    ...listFirst(merges.map((ref) => `merge  ${ref}`)),
    ...listFirst(copies.map((ref) => `copy   ${ref}`)),
    ...listFirst(
      forks.map((fork) => `thread ${formatThread(fork.host, fork.id)} shares ${count(fork.records, 'record')}`),
    ),
    ...listFirst(clones.map(({ host, id, path }) => `clone  ${formatThread(host, id)}  ${folderName(path)}`.trimEnd())),
    ...listFirst(files.map((file) => `file   ${folderName(file)}`)),
  ];
  const more = [...merges, ...copies].slice(0, 2 * MAX_LISTED);
  const removed = dryRun
    ? `Would forget ${what}.`
    : `Forgot ${what}${wiped ? ', and wiped the free pages' : ''}. Imports will not bring it back.`;
  return [
    (records + threads.length > 0 || secrets.count === 0) && removed,
    ...renderSecrets(secrets, dryRun),
    ...(held.length > 0
      ? [`${dryRun ? 'It would still be' : 'It is still'} held, whole or in part, by:`, ...held]
      : []),
    `${files.length + clones.length > 0 ? "memoryctl never changes a host's files. " : ''}Backups and bundles that you made earlier keep it.`,
    more.length > 0 && !dryRun && `To remove the merges and copies too: memoryctl forget ${more.join(' ')}`,
  ];
}

function listFirst(lines: string[]): string[] {
  const rest = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more (--json lists all)`] : [];
  return [...lines.slice(0, MAX_LISTED), ...rest].map((line) => `  ${line}`);
}
