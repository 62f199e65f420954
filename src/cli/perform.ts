import { InvalidArgumentError, Option, type Command } from 'commander';
import { openMemory, type Memory } from '../app/memory.js';
import type { Progress } from '../context/context.js';
import { boundHeap } from './heap.js';
import { print } from './stdout.js';
import { clearProgress, complain, showProgress } from './terminal.js';

/** Opens the store as the global options say, does the work, and prints its result for a program or a person. */
export async function perform<T>(
  command: Command,
  work: (memory: Memory) => Promise<T>,
  render: (result: T) => string[],
): Promise<void> {
  const result = await withMemory(command, work);
  const lines = command.optsWithGlobals().json ? [JSON.stringify(result)] : render(result);
  if (lines.length > 0) print(`${lines.join('\n')}\n`);
}

export async function withMemory<T>(command: Command, work: (memory: Memory) => Promise<T>): Promise<T> {
  const onProgress = (progress: Progress): void => (boundHeap(progress), showProgress(progress));
  const memory = openMemory({ cwd: folderOf(command), onWarning: complain, onProgress });
  try {
    return await work(memory);
  } finally {
    clearProgress();
    memory.close();
  }
}

export function folderOf(command: Command): string {
  return command.optsWithGlobals<{ C?: string }>().C ?? process.cwd();
}

export function threadOption(): Option {
  return new Option(
    '--thread <id>',
    "the thread, by its id or either end of it (default: the calling agent's, else this workspace's)",
  );
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

export function example(...lines: string[]): string {
  return `\nExample:\n${lines.map((line) => `  memoryctl ${line}`).join('\n')}`;
}

/** An option whose values the help lists and the shell completes. The use case checks the value, and knows its synonyms. */
export function choiceOption(flags: string, description: string, choices: string[]): Option {
  return Object.assign(new Option(flags, description), { argChoices: choices });
}
