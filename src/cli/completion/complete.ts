import type { Command, Option } from 'commander';
import { parse } from 'shell-quote';
import type { Environment } from '../../io/files.js';
import { valuesFor, type Candidate, type Completion, type Setting } from './values.js';

/** What the words before the cursor have settled. */
interface Reading extends Setting {
  command: Command;
  /** The option whose value comes next. */
  option?: Option;
  operands: number;
  /** After `--`. */
  literal: boolean;
}

/** Stands for the cursor, so that the word under it survives parsing even when it is empty. */
const CURSOR = '\uE000';

/** What may stand at the end of `line`, as the definitions of the commands have it. */
export async function complete(program: Command, line: string, env: Environment): Promise<Completion> {
  const words = wordsOf(line, env);
  const current = words.pop() ?? '';
  const reading = read(program, words.slice(1), env);
  const [, flag] = (!reading.literal && /^(--[^=]+)=/.exec(current)) || [];
  const found = flag ? await joinedValues(reading, flag, current) : await candidates(program, reading, current);
  return typeof found === 'string' ? found : found.filter(({ word }) => word.startsWith(current));
}

async function candidates(program: Command, reading: Reading, current: string): Promise<Completion> {
  const { command, option, operands, literal } = reading;
  if (option && !(option.variadic && current.startsWith('-'))) return optionValues(option, reading, current);
  if (current.startsWith('-') && !literal)
    return optionsOf(command).map((each) => ({ word: each.long ?? each.short ?? '', note: each.description }));
  if (command.name() === 'help' || command.commands.length > 0)
    return operands > 0 ? [] : subcommandsOf(command.name() === 'help' ? program : command).map(commandCandidate);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  if (!argument) return [];
  if (argument.name() === 'command') return operands === 0 ? 'programs' : 'files';
  return valuesFor({ name: argument.name(), command: command.name(), choices: argument.argChoices }, reading, current);
}

function optionValues(option: Option, reading: Reading, current: string): Promise<Completion> {
  const { flags, argChoices: choices } = option;
  const name = option.long === '--thread' ? 'thread' : (/<(.*)>/.exec(flags)?.[1] ?? '');
  return valuesFor({ name, choices }, reading, current);
}

/** For a word such as `--to=cl`. */
async function joinedValues(reading: Reading, flag: string, current: string): Promise<Completion> {
  const option = findOption(reading.command, flag);
  const found = option?.required ? await optionValues(option, reading, current.slice(flag.length + 1)) : [];
  return typeof found === 'string' ? found : found.map(({ word, note }) => ({ word: `${flag}=${word}`, note }));
}

function read(program: Command, words: string[], env: Environment): Reading {
  const reading: Reading = { command: program, env, given: new Map(), operands: 0, literal: false };
  for (const word of words) {
    const { command, option, literal } = reading;
    if (option && !(option.variadic && word.startsWith('-'))) {
      reading.given.set(option.attributeName(), word);
      if (!option.variadic) reading.option = undefined;
    } else if (!literal && /^-./.test(word)) {
      const [flag = '', value] = word.split(/=(.*)/s);
      const named = findOption(command, flag);
      if (named && value !== undefined) reading.given.set(named.attributeName(), value);
      reading.option = named?.required && value === undefined ? named : undefined;
      reading.literal = word === '--';
    } else {
      const next = subcommandsOf(command).find((each) => [each.name(), ...each.aliases()].includes(word));
      if (next && reading.operands === 0) reading.command = next;
      else reading.operands++;
    }
  }
  return reading;
}

function wordsOf(line: string, env: Environment): string[] {
  return parse(line + CURSOR, env)
    .flatMap((each) => (typeof each === 'string' ? each : 'pattern' in each ? each.pattern : []))
    .map((word) => word.replace(CURSOR, ''));
}

function subcommandsOf(command: Command): Command[] {
  return command.createHelp().visibleCommands(command);
}

function optionsOf(command: Command): Option[] {
  const inherited = command.parent?.options.filter((option) => option.long !== '--version') ?? [];
  return [...command.createHelp().visibleOptions(command), ...inherited];
}

function findOption(command: Command, flag: string): Option | undefined {
  return optionsOf(command).find(({ short, long }) => flag === short || flag === long);
}

function commandCandidate(command: Command): Candidate {
  return { word: command.name(), note: command.summary() || command.description() };
}
