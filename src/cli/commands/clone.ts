import { Option, type Command } from 'commander';
import { stripControls } from '../../core/frame.js';
import { count } from '../../core/tokens.js';
import type { Clone, CloneOptions } from '../../handoff/types.js';
import { HOSTS } from '../../hosts/index.js';
import { example, printResult, threadOption, wholeNumber, withMemory } from '../perform.js';
import { paint } from '../terminal.js';

export function addClone(program: Command): void {
  const command = program
    .command('clone')
    .description('write a new thread that starts from one state, a bundle, or a thread as it stands')
    .argument('[state]', 'such as n103, the ref of a merge, or the file of a bundle (default: the whole thread)')
    .addHelpText('after', example('clone --to claude', 'clone s_9d41', 'clone bundle.json --to codex'))
    .action(async (state: string | undefined, options: CloneOptions) => {
      const clone = await withMemory(command, (memory) => memory.clone(state, options));
      const source = state === undefined ? 'the thread as it stands' : 'the state';
      printResult(command, clone, () => [
        `Carried ${[source, ...describeCarried(clone)].join('; ')}.`,
        ...resumeLines(clone),
      ]);
    });
  addCloneOptions(command);
}

export function addCloneOptions(command: Command): Command {
  const hosts = HOSTS.map((host) => host.name).join(' or ');
  return command
    .addOption(threadOption())
    .addOption(new Option('--to <host>', `write the new thread for ${hosts} (default: the source's host)`))
    .option('--as <thread>', "the receiver's own thread, whose messages are carried and whose state comes last")
    .option('--unmasked', 'leave secrets in a thread for another host, whose vendor will then get them')
    .option('--clone-budget <tokens>', 'the most text in the new thread (default: 60000)', wholeNumber);
}

export function describeCarried({ messages, omittedMessages, laterTurns, continues, masked }: Clone): string[] {
  const all = count(messages + omittedMessages, 'message');
  const whose = continues ? `your ${all}` : `${all} of the sender's user`;
  const said = omittedMessages > 0 ? `${messages} of ${whose} (--clone-budget allows more)` : whose;
  return [
    ...(messages + omittedMessages > 0 ? [said] : []),
    ...(laterTurns > 0 ? [`the work of ${count(laterTurns, 'later turn')}`] : []),
    ...(masked ? ['secrets masked, since it is for another host'] : []),
  ];
}

export function resumeLines({ reused, resume, continues }: Clone): string[] {
  const done = reused
    ? 'This new thread was written before, and is still unused.'
    : 'Wrote a new thread and read it back.';
  const next = continues ? 'The old one is unchanged. Quit that session, then:' : 'It waits for your first message:';
  return [`${done} ${next}`, `  ${paint('bold', stripControls(resume))}`];
}
