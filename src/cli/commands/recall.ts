import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { distance } from 'fastest-levenshtein';
import type { Answer, RecallOptions } from '../../app/recall.js';
import { MemoryctlError, errorMessage, UsageError } from '../../core/errors.js';
import { escapeTags, sanitize } from '../../core/frame.js';
import { LINK_ADVICE } from '../../core/labels.js';
import { HAS_NULS, readStreamText } from '../../io/text.js';
import { formatResults } from '../../search/results/format.js';
import {
  choiceOption,
  example,
  perform,
  printResult,
  threadOption,
  wholeNumber,
  withMemory,
  workingFolder,
} from '../perform.js';
import { paint, warn } from '../terminal.js';

const MAX_QUERY_FILE_BYTES = 16 << 20;
const MAX_QUERIES = 100_000;
const TYPES = 'message user assistant command state note edit read search plan goal notice task report tool pin'.split(
  ' ',
);

interface Options extends RecallOptions {
  queries?: string;
  project?: boolean;
}

export function addRecall(program: Command): void {
  program
    .command('recall')
    .alias('search')
    .summary('search what threads held; with no words, a brief of one')
    .description(
      "Searches this project's threads by words and meaning. With no words and no filter, prints one thread's brief.",
    )
    .argument('[words...]', 'what to look for; put -- before words that look like one of these options')
    .option('--also <wording...>', 'other wordings of the same question, each in quotes; gives one list')
    .option('--exact', 'the words are one phrase: list the records that have it, newest first')
    .option('--regex', 'the same for an RE2 regular expression')
    .option('--limit <n>', 'the most results (default: 5)', wholeNumber)
    .option('--files <file...>', 'only records that name one of these files')
    .addOption(choiceOption('--type <type>', 'only records of this type', TYPES))
    .option('--since <time>', 'only records from this time or age on, such as 2026-08-19 or 2d')
    .addOption(choiceOption('--sort <order>', 'relevance by default', ['relevance', 'timeline']))
    .addOption(threadOption())
    .option('--project', 'with no words: the pins and how the latest threads ended, as a new session is told')
    .option('--all', 'search every project')
    .option(
      '--budget <tokens>',
      'the most text for each answer, at 4 bytes a token (default for the brief: 2400)',
      wholeNumber,
    )
    .option('--queries <file>', 'answer each line of this file, or of standard input for -')
    .allowUnknownOption() // a query may well be about a flag, as in: recall --allow-lock
    .addHelpText(
      'after',
      example(
        'recall',
        'recall "why did the auth tests fail"',
        'recall "why is start-up slow" --also "lazy imports" --also "cold start profile"',
        'recall --type command --files auth/clock.py',
        'recall --regex "E[0-9]{4}"',
      ),
    )
    .action(act);
}

async function act(words: string[], options: Options, command: Command): Promise<void> {
  refuseMisspeltOption(words, command);
  const query = words.join(' ');
  if (
    options.project &&
    (query.trim() || (options.queries ?? options.also ?? options.files ?? options.type ?? options.since))
  )
    throw new UsageError(
      '--project prints the project brief, and takes no words or filters. A search covers the project anyway.',
    );
  if (options.queries !== undefined) {
    if (query) throw new UsageError(`Give either words or --queries, not both ("${query}").`);
    const queries = await readQueries(options.queries, workingFolder(command));
    const renderAll = (answers: Answer[]): string[] =>
      answers.flatMap((answer, index) => [`# ${escapeTags(sanitize(queries[index] ?? ''))}`, ...render(answer)]);
    return perform(command, (memory) => memory.recallEach(queries, options), renderAll);
  }
  if (query.trim() || options.also || options.exact || options.regex || options.files || options.type || options.since)
    return perform(command, (memory) => memory.recall(query, options), render);
  const unused = (['limit', 'sort', 'all'] as const).find((name) => options[name] !== undefined);
  if (unused) warn(`--${unused} is for a search; with no words, this is a brief.`);
  const result = await withMemory(command, (memory) => memory.brief(options));
  printResult(command, result, () => [
    result.brief || 'This project has no pins, and no earlier thread in this worktree or on this branch.',
    !result.brief && LINK_ADVICE,
  ]);
}

/** Refuses a word such as `--limt`, which is more likely a typo of an option than a query. */
function refuseMisspeltOption(words: string[], command: Command): void {
  const flags = [...command.options.flatMap((option) => option.long ?? []), '--json'];
  for (const word of process.argv.includes('--') ? [] : words.filter((each) => /^--[a-z]{3,}$/.test(each))) {
    const meant = flags.find((flag) => distance(flag, word) === 1);
    if (meant)
      throw new UsageError(`Unknown option ${word}. Did you mean ${meant}? To search for it, put -- before it.`);
  }
}

async function readQueries(file: string, folder: string): Promise<string[]> {
  try {
    const stream = file === '-' ? process.stdin : fs.createReadStream(path.resolve(folder, file));
    const text = await readStreamText(stream, MAX_QUERY_FILE_BYTES);
    if (text === null) throw new Error('it is over the limit of 16 MiB. Send them in smaller batches.');
    if (text.includes('\0')) throw new Error(`it ${HAS_NULS}.`);
    const lines = text.trimEnd().split(/\r\n?|\n/, MAX_QUERIES + 1);
    if (lines.length > MAX_QUERIES)
      throw new Error('it is over the limit of 100,000 lines. Send them in smaller batches.');
    return lines.filter((line) => line.trim());
  } catch (error) {
    throw new MemoryctlError(`Cannot read the queries in ${file === '-' ? 'stdin' : file}: ${errorMessage(error)}`);
  }
}

function render(answer: Answer): string[] {
  return formatResults(answer, paint);
}
