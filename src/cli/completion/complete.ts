import type { Command, Option } from 'commander';
import { parse } from 'shell-quote';
import type { Environment } from '../../core/options.js';
import { listValues, type Completion, type LineContext } from './values.js';

/** The result of parsing the words before the cursor. */
interface ParsedLine extends LineContext {
  command: Command;
  /** The option whose value comes next. */
  option?: Option;
  operands: number;
  /** After `--`. */
  literal: boolean;
}

/** Stands for the cursor, so that the word under it survives parsing even when it is empty. */
const CURSOR = '\uE000';

/** Completes the last word of `line`, from the commands' definitions. */
export async function complete(program: Command, line: string, env: Environment): Promise<Completion> {
  const words = splitWords(line, env);
  const current = words.pop() ?? '';
  const parsed = parseWords(program, words.slice(1), env);
  const [, flag] = (!parsed.literal && /^(--[^=]+)=/.exec(current)) || [];
  const found = flag ? await joinedValues(parsed, flag, current) : await candidates(program, parsed, current);
  return typeof found === 'string' ? found : found.filter(({ word }) => word.startsWith(current));
}

async function candidates(program: Command, parsed: ParsedLine, current: string): Promise<Completion> {
  const { command, option, operands, literal } = parsed;
  if (option && !(option.variadic && current.startsWith('-'))) return optionValues(option, parsed, current);
  if (current.startsWith('-') && !literal)
    return listOptions(command).map((each) => ({ word: each.long ?? each.short ?? '', note: each.description }));
  if (command.name() === 'help' || command.commands.length > 0)
    return operands > 0
      ? []
      : listSubcommands(command.name() === 'help' ? program : command).flatMap((each) =>
          [each.name(), ...each.aliases()].map((word) => ({ word, note: each.summary() || each.description() })),
        );
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  if (!argument) return [];
  if (argument.name() === 'command') return operands === 0 ? 'programs' : 'files';
  return listValues({ name: argument.name(), command: command.name(), choices: argument.argChoices }, parsed, current);
}

function optionValues(option: Option, parsed: ParsedLine, current: string): Promise<Completion> {
  const { flags, argChoices: choices } = option;
  const name = option.long === '--thread' ? 'thread' : (/<(.*)>/.exec(flags)?.[1] ?? '');
  return listValues({ name, choices }, parsed, current);
}

/** For a word such as `--to=cl`. */
async function joinedValues(parsed: ParsedLine, flag: string, current: string): Promise<Completion> {
  const option = findOption(parsed.command, flag);
  const found = option?.required ? await optionValues(option, parsed, current.slice(flag.length + 1)) : [];
  return typeof found === 'string' ? found : found.map(({ word, note }) => ({ word: `${flag}=${word}`, note }));
}

function parseWords(program: Command, words: string[], env: Environment): ParsedLine {
  const parsed: ParsedLine = { command: program, env, given: new Map(), operands: 0, literal: false };
  for (const word of words) {
    const { command, option, literal } = parsed;
    if (option && !(option.variadic && word.startsWith('-'))) {
      parsed.given.set(option.attributeName(), word);
      if (!option.variadic) parsed.option = undefined;
    } else if (!literal && /^-./.test(word)) {
      const [flag = '', value] = word.split(/=(.*)/s);
      const named = findOption(command, flag);
      if (named && value !== undefined) parsed.given.set(named.attributeName(), value);
      parsed.option = named?.required && value === undefined ? named : undefined;
      parsed.literal = word === '--';
    } else {
      const next = listSubcommands(command).find((each) => [each.name(), ...each.aliases()].includes(word));
      if (next && parsed.operands === 0) parsed.command = next;
      else parsed.operands++;
    }
  }
  return parsed;
}

function splitWords(line: string, env: Environment): string[] {
  return parse(line + CURSOR, env)
    .flatMap((each) => (typeof each === 'string' ? each : 'pattern' in each ? each.pattern : []))
    .map((word) => word.replace(CURSOR, ''));
}

function listSubcommands(command: Command): Command[] {
  return command.createHelp().visibleCommands(command);
}

function listOptions(command: Command): Option[] {
  const inherited = command.parent?.options.filter((option) => option.long !== '--version') ?? [];
  return [...command.createHelp().visibleOptions(command), ...inherited];
}

function findOption(command: Command, flag: string): Option | undefined {
  return listOptions(command).find(({ short, long }) => flag === short || flag === long);
}
