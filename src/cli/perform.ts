import { InvalidArgumentError, Option, type Command } from 'commander';
import { openMemory, type Memory } from '../app/memory.js';
import type { Progress } from '../context/context.js';
import { joinLines, type Lines } from '../core/labels.js';
import { boundHeap } from './heap.js';
import { print } from './stdout.js';
import { clearProgress, warn, showProgress } from './terminal.js';

/** Opens the store as the global options say, runs `work`, and prints its result. */
export async function perform<T>(
  command: Command,
  work: (memory: Memory) => Promise<T>,
  render: (result: T) => Lines,
): Promise<void> {
  const result = await withMemory(command, work);
  printResult(command, result, () => render(result));
}

/** Prints `result` as JSON if --json was given, and otherwise the lines of `render`. */
export function printResult(command: Command, result: unknown, render: () => Lines): void {
  const text = command.optsWithGlobals().json ? JSON.stringify(result) : joinLines(render());
  if (text) print(`${text}\n`);
}

export async function withMemory<T>(command: Command, work: (memory: Memory) => Promise<T>): Promise<T> {
  const onProgress = (progress: Progress): void => {
    boundHeap(progress);
    showProgress(progress);
  };
  const memory = openMemory({ cwd: workingFolder(command), onWarning: warn, onProgress });
  try {
    return await work(memory);
  } finally {
    clearProgress();
    memory.close();
  }
}

export function workingFolder(command: Command): string {
  return command.optsWithGlobals<{ C?: string }>().C ?? process.cwd();
}

export function threadOption(): Option {
  return new Option(
    '--thread <id>',
    "the thread, by its id or either end of it (default: the calling agent's, else this project's)",
  );
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

export function example(...lines: string[]): string {
  return `\nExample:\n${lines.map((line) => `  memoryctl ${line}`).join('\n')}`;
}

/** An option whose values are listed in the help and completed, but checked by the command, which accepts synonyms. */
export function choiceOption(flags: string, description: string, choices: string[]): Option {
  return Object.assign(new Option(flags, description), { argChoices: choices });
}
