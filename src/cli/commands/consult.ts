import type { Command } from 'commander';
import type { Consultation, ConsultOptions } from '../../app/consult.js';
import { frame, stripControls } from '../../core/frame.js';
import { count } from '../../core/tokens.js';
import { interruptible, timeoutOption } from '../codex.js';
import { example, perform, threadOption } from '../perform.js';

export function addConsult(program: Command): void {
  program
    .command('consult')
    .summary('ask old states, even encrypted ones (spends Codex quota)')
    .description(
      'Gives states to a transient thread of your Codex, which can change nothing, and asks it. This spends its quota. ' +
        'With no question it describes one state or compares two, and keeps that text for recall.',
    )
    .argument('<state...>', 'such as n103, or n1..n30')
    .option('--ask <question>', 'what to ask them')
    .option('--refresh', 'write a new description, although one is stored')
    .addOption(threadOption())
    .addOption(timeoutOption())
    .addHelpText('after', example('consult n103', 'consult n1..n30 --ask "why did we drop Redis?"'))
    .action((states: string[], options: ConsultOptions, command: Command) =>
      perform(
        command,
        (memory) => interruptible(true, (signal) => memory.consult(states, { ...options, signal })),
        render,
      ),
    );
}

function render({ text, model, sources, ref, cached }: Consultation): string[] {
  const about = sources.length > 2 ? count(sources.length, 'state') : sources.join(' and ');
  const stored = cached
    ? `It was stored already as ${ref}, so no quota was spent (--refresh asks again).`
    : `Stored as ${ref}, for recall.`;
  return [
    frame(`${model ?? 'a model'}, on ${about}`, text),
    stripControls(
      `Model-written, and not checked. ${ref ? `${stored} ` : ''}Check a detail: memoryctl recall "<words>"`,
    ),
  ];
}
