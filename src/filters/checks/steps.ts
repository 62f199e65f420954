import { dropHereDocuments, parsePipelines, type Pipeline } from '../command-line.js';
import { recogniseChecks, type Invocation } from './programs.js';

/** A check at its place in a command line. */
export interface CheckStep extends Invocation {
  pipeline: Pipeline;
}

/** Options and task names with which a check also rewrites files, or installs what it built. */
const CHANGES_FILES =
  /^(?:-u|--(?:fix|write|apply|update|autocorrect|auto-correct|snapshot-update).*|-[aA]|install|.*[:_-](?:fix|update))$/;

/** The pipelines of a command line, also of one that has here-documents or Windows paths. */
export function parseScript(command: string): Pipeline[] {
  return parsePipelines(dropHereDocuments(command).replace(/(?<=[\w.:])\\(?=\w{2})/g, '/'));
}

export function findCheckSteps(pipelines: Pipeline[]): CheckStep[] {
  return pipelines.flatMap((pipeline) => recogniseChecks(pipeline.words).map((each) => ({ ...each, pipeline })));
}

/** Whether the command builds, tests, lints or type-checks. */
export function isCheck(command: string): boolean {
  return findCheckSteps(parseScript(command)).length > 0;
}

export function changesFiles({ pipeline }: CheckStep): boolean {
  const { words } = pipeline;
  return words.some((word, at) => CHANGES_FILES.test(word) || (word === '-o' && words[at + 1] !== '/dev/null'));
}

/** The steps as a command line that can be run again. */
export function joinSteps(steps: CheckStep[]): string {
  const lines = steps.map(({ pipeline }) => [...pipeline.variables, ...pipeline.words].map(quoteWord).join(' '));
  return [...new Set(lines)].join(' && ');
}

export function quoteWord(word: string): string {
  const [, name = '', value = ''] = /^([\w-]+=)?([^]*)$/.exec(word) ?? [];
  if (/^[\w@%+=:,./*~-]+$/.test(value)) return word;
  // The parser keeps a variable as it was written, and it is still to be expanded.
  return /\$[\w(]/.test(value)
    ? `${name}"${value.replace(/["`\\]/g, '\\$&')}"`
    : `${name}'${value.replaceAll("'", "'\\''")}'`;
}
