import { parse, type ParseEntry } from 'shell-quote';

/** One step of a command line, reduced to what decides its result. */
export interface Step {
  /** The program and its arguments, without variables, verbosity flags, and redirects and pipes that only show its output. */
  words: string[];
  /** The targets of the `cd`s before it. */
  folders: string[];
  /** It follows `||`, so it may not have run even if all went well. */
  optional?: true;
}

const MAX_CHARACTERS = 4000;
/** `memoryctl run -- pytest` is a run of pytest. */
const WRAPPER = /(?<=^|[\s;&(])(?:npx )?\S{0,200}?memoryctl (?:--json )?run (?:-[^\n;&|]{0,300}? )??-- /;
const SEPARATORS = new Set(['&&', '||', ';', '&', '(', ')']);
const VERBOSITY =
  /^(?:-q+|-v+|--(?:quiet|verbose|silent|no-color|no-header|no-pager)|--(?:colou?r|tb|reporter)(?:=.*)?)$/;
const SETUP = new Set(['echo', 'printf', 'export', 'set', 'source', '.', 'sleep', 'true', 'pwd', 'unset']);
const READERS = new Set(
  'cat head tail less more nl bat wc stat file ls tree find fd rg grep egrep fgrep ag sed awk jq which du'.split(' '),
);
const VIEWERS = new Set('head tail tee cat less grep egrep rg sed awk cut sort uniq wc tr'.split(' '));
const SEARCHES = new Set(['rg', 'grep', 'egrep', 'fgrep', 'ag', 'diff', 'cmp', 'test', '[', 'which', 'pgrep']);

/** The steps that do the work of a command line. */
export function stepsOf(command: string): Step[] {
  const steps: Step[] = [];
  const folders: string[] = [];
  for (const { words, optional } of pipelinesOf(command)) {
    const [program = '', target] = words;
    if (program === 'cd') folders.push(target ?? '~');
    else steps.push({ words: words.filter((word) => !VERBOSITY.test(word)), folders: [...folders], optional });
  }
  const work = steps.filter(({ words: [program = ''] }) => !SETUP.has(program));
  return work.length > 0 ? work : steps;
}

/** Whether the command only shows files, which are better read again than remembered. Logs are the exception. */
export function isFileRead(command: string): boolean {
  const steps = stepsOf(command);
  const reads = ({ words: [program = '', ...rest] }: Step): boolean =>
    READERS.has(program) &&
    rest.every((word, index) => rest[index - 1] !== '|' || READERS.has(word)) &&
    !rest.some((word) => /\.log(?:\.\d+)?$|(?:^|\/)logs?\/./.test(word) || (program === 'sed' && /^-i/.test(word)));
  return steps.length > 0 && steps.every(reads);
}

/** Whether exit status 1 from this command is an answer ("no match", "they differ") and not a failure. */
export function answersByStatus(command: string): boolean {
  const [program = '', subcommand = ''] = stepsOf(command).at(-1)?.words ?? [];
  const piped = /\|\s*(?:[ef]?grep|rg)\s[^|;&]*$/.test(command.slice(-MAX_CHARACTERS));
  return piped || SEARCHES.has(program) || (program === 'git' && ['grep', 'diff'].includes(subcommand));
}

/** Whether the command line's exit status may be that of something after its work: a pipe's end, or a later step. */
export function hidesStatus(command: string): boolean {
  if (!/[|;&\n]/.test(command)) return false;
  const tokens = tokensOf(command.trim());
  if (tokens.at(-1) === command.trim()) return command.includes('|');
  const operators = tokens.map((entry) => (typeof entry === 'object' && 'op' in entry ? entry.op : ''));
  const program = stepsOf(command)[0]?.words[0];
  const hiding = command.includes('pipefail') ? ['||', ';', '&'] : ['|', '|&', '||', ';', '&'];
  return operators.slice(Math.max(0, tokens.indexOf(program ?? ''))).some((op) => hiding.includes(op));
}

/** Whether memoryctl printed the command's output. Indexing that would double it, or make every answer find itself. */
export function isOwnOutput(command: string): boolean {
  return command.includes('memoryctl') && (WRAPPER.test(command) || isOwnAnswer(command));
}

/** Whether the command is memoryctl answering from its store, as opposed to running another command. */
export function isOwnAnswer(command: string): boolean {
  const isOurs = ({ words }: Step): boolean => words.slice(0, 2).some((word) => /(?:^|\/)memoryctl$/.test(word));
  return command.includes('memoryctl') && stepsOf(command).some(isOurs);
}

function pipelinesOf(command: string): Omit<Step, 'folders'>[] {
  const pipelines: Omit<Step, 'folders'>[] = [];
  let stages: string[][] = [[]];
  let [previous, redirect] = ['', ''];
  for (const entry of [...tokensOf(command), { op: ';' }]) {
    const op = typeof entry === 'object' && 'op' in entry && entry.op !== 'glob' ? entry.op : undefined;
    const word = typeof entry === 'string' ? entry : 'pattern' in entry ? entry.pattern : '';
    if (op && SEPARATORS.has(op)) {
      const [first = [], ...rest] = stages;
      const words = [
        ...unwrapped(first),
        ...rest.flatMap((stage) => (VIEWERS.has(stage[0] ?? '') ? [] : ['|', ...stage])),
      ];
      if (words.length > 0) pipelines.push({ words, optional: previous === '||' || undefined });
      [stages, previous] = [[[]], op];
    } else if (op?.startsWith('|')) stages.push([]);
    else if (!op && redirect === '<') stages.at(-1)?.push('<', word);
    else if (!op && !redirect) stages.at(-1)?.push(word);
    redirect = op && /^[<>]/.test(op) ? op : '';
  }
  return pipelines;
}

function tokensOf(command: string): ParseEntry[] {
  // A script or a here-document is compared whole, since its lines are not steps.
  const whole = [command.trim().split(/\s/, 1)[0] + ' …', command];
  if (command.length > MAX_CHARACTERS || command.includes('<<')) return whole;
  const flat = command
    .replace(new RegExp(WRAPPER, 'g'), '')
    .replaceAll('\\\n', ' ')
    .replace(/^\s*#.*$/gm, '')
    .replaceAll('\n', ' ; ')
    .replace(/(?<=\s)[12&](?=>)/g, '');
  try {
    const tokens = parse(flat, (name) => `$${name}`).filter(
      (entry) => typeof entry === 'string' || !('comment' in entry),
    );
    const [shell = '', ...rest] = tokens.map((entry) => (typeof entry === 'string' ? entry : '\0'));
    const wrapped =
      /(?:^|\/)(?:ba|z|da)?sh$/.test(shell) &&
      /^(?:-\w{1,9} |pipefail )*-\w{0,9}c\w{0,9}$/.test(rest.slice(0, -1).join(' '));
    return wrapped ? tokensOf(rest.at(-1) ?? '') : tokens;
  } catch {
    return whole;
  }
}

function unwrapped(words: string[]): string[] {
  const isPrefix = (word: string, index: number): boolean =>
    /^(?:\w+=|(?:env|time|timeout|nice|command)$)/.test(word) || (words[index - 1] === 'timeout' && /^\d/.test(word));
  const first = words.findIndex((word, index) => !isPrefix(word, index));
  return first < 0 ? [] : words.slice(first);
}
