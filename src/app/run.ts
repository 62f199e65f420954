import { quote } from 'shell-quote';
import { ReadOnlyError, type Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { errorMessage, ignoreErrors, UsageError } from '../core/errors.js';
import { maskAndShorten } from '../evidence/command-output.js';
import { decideVerdict } from '../filters/verdict.js';
import { listCallerIds } from '../hosts/runtimes.js';
import { identifyProject } from '../import/identify.js';
import { tempFolder } from '../io/files.js';
import { capture } from '../runs/capture.js';
import { createSource, readOutput, type Source } from '../runs/capture-output.js';
import { splitAssignments } from '../runs/launch.js';
import { checkBudget, verdictLine } from '../runs/present.js';
import { Recording } from '../runs/recording.js';
import { filterRemotely, serverUrl } from '../runs/remote.js';
import { saveOutput, type CapturedOutput } from '../runs/save-output.js';
import { newRunId } from '../runs/save-run.js';
import { openJournal } from '../runs/spool.js';
import type { FilterOptions, OutputOptions, RunOptions, RunResult } from '../runs/types.js';
import { canWriteAnywhere, UnsavedOutput } from '../runs/unsaved-output.js';
import { readTree } from '../workspace/tree.js';

/** Runs a command, and gives its filtered output. Nothing about the store or a server keeps it from running. */
export function run(context: Context, words: string[], options: RunOptions): Promise<RunResult> {
  const { variables, argv } = splitAssignments(words);
  if (argv.length === 0) throw new UsageError('Name the command to run, such as: memoryctl run -- pytest -q');
  const { cwd, env } = context;
  const launch = {
    argv,
    cwd,
    env: { ...env, ...(env.PWD && cwd !== process.cwd() && { PWD: cwd }), ...variables },
    relaySignals: options.standIn !== undefined,
    ...options.standIn,
  };
  const source: Source = (onOutput) => capture({ ...launch, onOutput, onStart: options.onStart });
  const what = { command: formatCommandLine(words), origin: 'run', tree: readTree(cwd, env) } as const;
  return captureAndFilter(context, what, source, options);
}

/** Filters an output that was made elsewhere. */
export function filter(
  context: Context,
  input: Uint8Array | string | AsyncIterable<Uint8Array>,
  options: FilterOptions,
): Promise<RunResult> {
  const source = createSource(input, options);
  return captureAndFilter(context, { command: options.command ?? '', origin: 'stdin' }, source, options);
}

async function captureAndFilter(
  context: Context,
  what: Pick<CapturedOutput, 'command' | 'origin' | 'tree'>,
  source: Source,
  options: OutputOptions,
): Promise<RunResult> {
  checkBudget(options.budget);
  const remote = options.remote === undefined ? undefined : serverUrl(options.remote);
  const uncut: Buffer[] = [];
  const id = newRunId();
  const unfinished = { type: 'command', id, at: Date.now(), command: what.command, exitCode: null } as const;
  const header = {
    record: { ...unfinished, cwd: context.cwd, running: true },
    workspace: context.workspace,
    caller: listCallerIds(context.env)[0] ?? '',
  };
  const unsaved = new UnsavedOutput(options.onUncut ?? ((chunk: Buffer) => void uncut.push(chunk)));
  const passOn = (chunk: Buffer): Promise<void> | undefined => unsaved.push(chunk);
  const recording = new Recording(tempFolder(context.env), passOn, () => openJournal(context, header));
  const maySave = remote !== undefined || canWriteAnywhere(context);
  // Opening the store loads the secrets that the user gave, which are then masked too.
  if (!maySave) ignoreErrors(() => context.store);
  try {
    const sink = maySave ? recording : unsaved;
    const { output, ...read } = await readOutput(source, sink, options.focus, filterConfig(context));
    let cause = maySave ? 'there is no room for it in the temporary folder' : 'nothing can be written here';
    if (output) {
      const result = { ...what, ...read, id, output };
      try {
        if (remote) return await filterRemotely(context.env, remote, result, options);
      } catch (error) {
        context.warn(`${errorMessage(error)} The output was filtered on this machine instead.`);
      }
      try {
        if (context.store.durable) identifyProject(context);
        return saveOutput(context, result, { ...options, remote: undefined });
      } catch (error) {
        cause = error instanceof ReadOnlyError ? `${context.home} cannot be written` : errorMessage(error);
      }
    }
    await recording.abandon();
    await unsaved.finish();
    context.warn(`The output could not be saved, so none of it was cut: ${cause}`);
    const record = { ...unfinished, exitCode: read.exitCode };
    const verdict = options.quiet
      ? verdictLine({
          ...options,
          record,
          verdict: decideVerdict(record, maskAndShorten(read.sample.text)),
          sample: read.sample,
        })
      : '';
    const { bytes } = read.sample;
    return {
      ref: null,
      text: Buffer.concat(uncut).toString() + verdict,
      filter: 'none',
      exitCode: read.exitCode,
      bytesIn: bytes,
      bytesOut: bytes,
    };
  } finally {
    recording.close();
  }
}

/** Only what needs quoting is quoted, so that the line reads as it was typed and a secret's name stays before it. */
function formatCommandLine(argv: string[]): string {
  const quoted = (text: string): string =>
    /^[\w@%+=:,./-]+$/.test(text) ? text : text.includes("'") ? quote([text]) : `'${text}'`;
  const words = argv.map((word, index) => {
    const name = /^-\w*c$/.test(argv[index - 1] ?? '') ? '' : (/^[\w-]+=(?=.)/.exec(word)?.[0] ?? '');
    return name + quoted(word.slice(name.length));
  });
  return words.join(' ');
}
