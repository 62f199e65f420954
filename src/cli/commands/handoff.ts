import path from 'node:path';
import type { Command } from 'commander';
import type { Handoff, HandoffOptions } from '../../app/handoff.js';
import { UsageError } from '../../core/errors.js';
import { stripControls } from '../../core/frame.js';
import { joinLines, type Lines } from '../../core/labels.js';
import { count, size } from '../../core/tokens.js';
import { quoteWord } from '../../io/command-text.js';
import { example, perform, threadOption, wholeNumber } from '../perform.js';
import { folderName, formatThread } from '../terminal.js';

export function addHandoff(program: Command): void {
  program
    .command('handoff')
    .summary('pass a thread to another agent or machine, as one file')
    .description(
      "Writes a bundle: your messages, the thread's state, the work since, its git position and its evidence. Secrets are masked.",
    )
    .argument(
      '[state]',
      'such as n103, or the ref of a merge (default: all that the thread remembers, with any loss repaired)',
    )
    .option('-o, --output <file>', 'the file to write, or - for standard output')
    .option('--purpose <text>', 'what the receiver is to do')
    .option('--format <json|md>', 'a bundle, or a prompt to paste into any agent (default: by the name of the file)')
    .option('--no-opaque', 'leave out encrypted states, which cannot be masked; a digest stands in')
    .option('--budget <tokens>', 'the most text, beside the evidence (default: 48000)', wholeNumber)
    .option('--force', 'replace the file even if it is not a handoff')
    .addOption(threadOption())
    .addHelpText('after', example('handoff --purpose "Get the auth tests green" -o bundle.json', 'handoff --format md'))
    .action((state: string | undefined, options: HandoffOptions, command: Command) => {
      if (options.output === undefined && options.format !== 'md')
        throw new UsageError('Name the file to write: memoryctl handoff -o bundle.json');
      const output = options.output === '-' ? undefined : options.output;
      return perform(command, (memory) => memory.handoff(state, { ...options, output }), render);
    });
}

function render(result: Handoff): string[] {
  const { path: file, thread, opaque, omitted } = result;
  if (file === null) return [result.text?.trimEnd() ?? ''];
  const all = (facts: Lines): string => joinLines(facts, '; ');
  const carried = all([
    result.state && `the state ${result.state}`,
    result.pins > 0 && count(result.pins, 'pin'),
    result.messages > 0 && `your ${count(result.messages, 'message')}`,
    result.laterTurns > 0 && `${count(result.laterTurns, result.state ? 'later turn' : 'turn')}, in short`,
    result.commands > 0 && `${count(result.commands, 'command')}, ${result.failing} still failing`,
  ]);
  const left = all([
    omitted.opaque.length > 0 && `the encrypted ${listed(omitted.opaque)} (a digest stands in)`,
    omitted.pins !== undefined && count(omitted.pins, 'pin'),
    omitted.messages > 0 && `${count(omitted.messages, 'message')} (--budget allows more)`,
    omitted.turns > 0 && `the work of ${count(omitted.turns, 'turn')}`,
    omitted.failures > 0 && count(omitted.failures, 'older failure'),
    omitted.items > 0 && `${count(omitted.items, 'item')} of old summaries (memoryctl show ${result.state} --omitted)`,
  ]);
  const unmasked =
    opaque.length > 0 ? `, but not inside the encrypted ${listed(opaque)} (--no-opaque leaves such states out)` : '';
  return [
    `Wrote ${folderName(file)} (${size(result.bytes)}) from ${thread ? formatThread(thread.host, thread.id) : 'several threads'}`,
    ...(carried ? [`  carried   ${carried}`] : []),
    ...(left ? [`  left out  ${left}`] : []),
    `  secrets   masked by pattern${unmasked}`,
    result.format === 'md'
      ? 'Read it over, then paste it into any agent as your first message.'
      : `In the receiver's project: memoryctl clone ${quoteWord(path.basename(file))} --to <host>`,
  ].map(stripControls);
}

function listed(labels: string[]): string {
  return labels.length > 4 ? count(labels.length, 'state') : labels.join(' and ');
}
