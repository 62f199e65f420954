import { parse, type ParseEntry } from 'shell-quote';

/** One step of a command line, reduced to what decides its result. */
export interface Step {
  /** The program and its arguments, without variables, verbosity flags, and redirects and pipes that only show its output. */
  words: string[];
  /** The targets of the `cd`s before it. */
  folders: string[];
  /** The `NAME=value` words that are set for it. */
  variables: string[];
  /** It follows `||`, so it may not have run even if all went well. */
  optional?: true;
}

/** A program with its pipes, redirects and shell state. */
export interface Pipeline extends Pick<Step, 'words' | 'folders' | 'variables'> {
  /** The programs that its output is piped through. */
  stages: string[][];
  /** The operator that joins it to the pipeline before: `&&`, `||`, `;` or `&`. */
  operator: string;
  /** One of its streams goes to a file. */
  redirected: boolean;
}

const MAX_CHARACTERS = 10_000;
/** `memoryctl run -- pytest` is a run of pytest. */
const WRAPPER = /(?<=^|[\s;&(])(?:npx )?\S{0,200}?memoryctl (?:--json )?run (?:-[^\n;&|]{0,300}? )??-- /;
const SEPARATORS = new Set(['&&', '||', ';', '&', '(', ')']);
const ASSIGNMENT = /^\w+=/;
const HERE_DOCUMENT = /(?<!<)<<-? ?['"\\]?([A-Za-z_]\w*)['"]?/;
const VERBOSITY =
  /^(?:-q+|-v+|--(?:quiet|verbose|silent|no-color|no-header|no-pager)|--(?:colou?r|tb|reporter)(?:=.*)?)$/;
const SETUP = new Set(['echo', 'printf', 'export', 'set', 'source', '.', 'sleep', 'true', 'pwd', 'unset']);
const READERS = new Set(
  `cat head tail less more nl bat wc stat file ls tree find fd rg grep egrep fgrep ag sed awk jq which du
   Get-Content Get-ChildItem Get-Item Select-String Select-Object Test-Path`.split(/\s+/),
);
const VIEWERS = new Set('head tail tee cat less grep egrep rg sed awk cut sort uniq wc tr'.split(' '));
const SEARCHES = new Set(['rg', 'grep', 'egrep', 'fgrep', 'ag', 'diff', 'cmp', 'test', '[', 'which', 'pgrep']);

/** Splits a command line into steps. Setup steps such as `echo` are left out, unless there are no others. */
export function parseSteps(command: string): Step[] {
  const steps = parsePipelines(command).map(({ words, stages, folders, variables, operator }): Step => {
    const piped = stages.flatMap((stage) => (VIEWERS.has(stage[0] ?? '') ? [] : ['|', ...stage]));
    return {
      words: [...words, ...piped].filter((word) => !VERBOSITY.test(word)),
      folders,
      variables,
      optional: operator === '||' || undefined,
    };
  });
  const work = steps.filter(({ words: [program = ''] }) => !SETUP.has(program));
  return work.length > 0 ? work : steps;
}

/** Whether the command only prints files other than logs. Reading a file again is better than recalling it. */
export function isFileRead(command: string): boolean {
  const steps = parseSteps(command);
  const reads = ({ words: [program = '', ...rest] }: Step): boolean =>
    READERS.has(program) &&
    rest.every((word, index) => rest[index - 1] !== '|' || READERS.has(word)) &&
    !rest.some((word) => /\.log(?:\.\d+)?$|(?:^|\/)logs?\/./.test(word) || (program === 'sed' && /^-i/.test(word)));
  return steps.length > 0 && steps.every(reads);
}

/** Whether exit status 1 from this command is an answer ("no match", "they differ") and not a failure. */
export function answersByStatus(command: string): boolean {
  const [program = '', subcommand = ''] = parseSteps(command).at(-1)?.words ?? [];
  const piped = /\|\s*(?:[ef]?grep|rg)\s[^|;&]*$/.test(command.slice(-MAX_CHARACTERS));
  return piped || SEARCHES.has(program) || (program === 'git' && ['grep', 'diff'].includes(subcommand));
}

/** Whether the exit status may come from the end of a pipe or a later step, and not from the main program. */
export function hidesStatus(command: string): boolean {
  if (!/[|;&\n]/.test(command)) return false;
  const tokens = tokenize(command.trim());
  if (tokens.at(-1) === command.trim()) return command.includes('|');
  const operators = tokens.map((entry) => (typeof entry === 'object' && 'op' in entry ? entry.op : ''));
  const program = parseSteps(command)[0]?.words[0];
  const hasPipefail = command.includes('pipefail') && !/\+\w*o pipefail/.test(command);
  const hiding = hasPipefail ? ['||', ';', '&'] : ['|', '|&', '||', ';', '&'];
  return operators.slice(Math.max(0, tokens.indexOf(program ?? ''))).some((op) => hiding.includes(op));
}

/** Whether memoryctl printed the output. Indexing it would duplicate records and make searches match old results. */
export function isOwnOutput(command: string): boolean {
  return command.includes('memoryctl') && (WRAPPER.test(command) || isOwnAnswer(command));
}

/** Whether the command is memoryctl answering from its store, as opposed to running another command. */
export function isOwnAnswer(command: string): boolean {
  const isMemoryctl = ({ words }: Step): boolean => words.slice(0, 2).some((word) => /(?:^|\/)memoryctl$/.test(word));
  return command.includes('memoryctl') && parseSteps(command).some(isMemoryctl);
}

/** Caches the last parse, since callers run several tests on the same command line. */
let lastParsed = { command: '', pipelines: [] as Pipeline[] };

/** Parses a command line. A `cd` or an assignment only sets `folders` or `variables` of the later pipelines. */
export function parsePipelines(command: string): Pipeline[] {
  if (command !== lastParsed.command) lastParsed = { command, pipelines: readPipelines(tokenize(command)) };
  return lastParsed.pipelines;
}

/** The command line without the bodies of its here-documents, so that the steps around them can be read. */
export function dropHereDocuments(command: string): string {
  if (!command.includes('<<')) return command;
  const kept: string[] = [];
  let terminator: string | undefined;
  for (const line of command.split('\n')) {
    if (terminator === undefined) {
      terminator = HERE_DOCUMENT.exec(line)?.[1];
      kept.push(line.replace(HERE_DOCUMENT, ''));
    } else if (line.trim() === terminator) terminator = undefined;
  }
  return kept.join('\n').replace(/<{2,}/g, '<');
}

function readPipelines(tokens: ParseEntry[]): Pipeline[] {
  const pipelines: Pipeline[] = [];
  let shell = { folders: [] as string[], variables: [] as string[] };
  const outerShells: (typeof shell)[] = [];
  let stages: string[][] = [[]];
  let [operator, redirect, redirected] = [';', '', false];
  for (const entry of [...joinSubstitutions(tokens), { op: ';' }]) {
    const op = typeof entry === 'object' && 'op' in entry && entry.op !== 'glob' ? entry.op : undefined;
    if (op && SEPARATORS.has(op)) {
      const [first = [], ...rest] = stages;
      const words = stripPrefixes(first);
      const own = first.slice(0, first.length - words.length).filter((word) => ASSIGNMENT.test(word));
      if (words[0] === 'cd') shell = { ...shell, folders: [...shell.folders, words[1] ?? '~'] };
      else if (words.length > 0) {
        const variables = [...shell.variables, ...own];
        pipelines.push({ words, stages: rest, folders: shell.folders, variables, operator, redirected });
      }
      if (words[0] === 'export')
        shell = { ...shell, variables: [...shell.variables, ...words.filter((word) => ASSIGNMENT.test(word))] };
      if (op === '(') outerShells.push(shell);
      else if (op === ')') shell = outerShells.pop() ?? shell;
      // A line may end in `&&`.
      if (op !== '(' && (first.length > 0 || op !== ';')) operator = op === ')' ? ';' : op;
      [stages, redirected] = [[[]], false];
    } else if (op?.startsWith('|')) stages.push([]);
    else if (op === '>' || op === '>>') redirected = true;
    else if (!op && redirect === '<') stages.at(-1)?.push('<', tokenText(entry));
    else if (!op && !redirect) stages.at(-1)?.push(tokenText(entry));
    redirect = op && /^[<>]/.test(op) ? op : '';
  }
  return pipelines;
}

/** Joins each `$(...)` into its word, so that the commands inside it do not count as steps. */
function joinSubstitutions(tokens: ParseEntry[]): ParseEntry[] {
  const joined: ParseEntry[] = [];
  let depth = 0;
  for (const entry of tokens) {
    const [last, text] = [joined.at(-1), tokenText(entry)];
    const op = typeof entry === 'string' ? undefined : text;
    if (typeof last === 'string' && (depth > 0 || (op === '(' && last.endsWith('$')))) {
      depth += Number(op === '(') - Number(op === ')');
      joined[joined.length - 1] = op === '(' || op === ')' || last.endsWith('(') ? last + text : `${last} ${text}`;
    } else joined.push(entry);
  }
  return joined;
}

function tokenText(entry: ParseEntry | { op: string }): string {
  if (typeof entry === 'string') return entry;
  if ('pattern' in entry) return entry.pattern;
  return 'op' in entry ? entry.op : '';
}

function tokenize(command: string): ParseEntry[] {
  // A script or a here-document is compared whole, since its lines are not steps.
  const whole = [command.trim().split(/\s/, 1)[0] + ' …', command];
  if (command.length > MAX_CHARACTERS || command.includes('<<')) return whole;
  const flat = command
    .replace(new RegExp(WRAPPER, 'g'), '')
    .replaceAll('\\\n', ' ')
    .replace(/^[ \t]*#.*$| # [^'"\n]*$/gm, '')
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
    if (!wrapped) return tokens;
    const options = rest.slice(0, -1);
    const strict = options.some((option) => /^-\w*e|^pipefail$/.test(option));
    return [...(strict ? ['set', ...options, { op: ';' } as const] : []), ...tokenize(rest.at(-1) ?? '')];
  } catch {
    return whole;
  }
}

function stripPrefixes(words: string[]): string[] {
  const isPrefix = (word: string, index: number): boolean =>
    /^(?:\w+=|(?:env|time|timeout|nice|command)$)/.test(word) || (words[index - 1] === 'timeout' && /^\d/.test(word));
  const first = words.findIndex((word, index) => !isPrefix(word, index));
  return first < 0 ? [] : words.slice(first);
}
