import type { Command } from 'commander';
import type { Pinned, PinOptions } from '../../app/pin.js';
import { escapeTags } from '../../core/frame.js';
import type { Lines } from '../../core/labels.js';
import { count } from '../../core/tokens.js';
import { example, perform } from '../perform.js';

export function addPin(program: Command): void {
  program
    .command('pin')
    .summary('keep a fact in every brief and handoff of this project')
    .description(
      "Keeps a fact in every brief, clone and handoff of this project. Inside an agent it is kept as the agent's " +
        "note, which cannot replace or remove the user's pins.",
    )
    .argument('[text...]', 'up to 1,000 bytes; put -- before a text that starts with -')
    .option('--replaces <pin>', 'the ref of the pin that this one corrects')
    .option('--from <ref>', "its source; with no text, pin that record's text")
    .addHelpText(
      'after',
      example('pin "Never edit migrations/"', 'pin "Staging is on port 5434" --replaces m_31a0', 'pin --from m_77c2'),
    )
    .action((words: string[], options: PinOptions, command: Command) =>
      perform(command, (memory) => memory.pin(words.length > 0 ? words.join(' ') : undefined, options), render),
    );
}

export function addUnpin(program: Command): void {
  program
    .command('unpin')
    .summary('remove a pin')
    .description('Removes pins. A search still finds them, marked as removed; to erase one, forget it.')
    .argument('<pin...>', 'refs, as memoryctl pins lists them')
    .addHelpText('after', example('unpin m_31a0'))
    .action((refs: string[], _options: object, command: Command) =>
      perform(
        command,
        (memory) => memory.unpin(refs),
        (left) => [
          `Removed ${refs.join(', ')}; ${count(left.length, 'pin')} left. To bring it back: memoryctl pin --from ${refs[0]}`,
        ],
      ),
    );
}

function render({ ref, text, by, added, replaced }: Pinned): Lines {
  const what = `${added ? 'Pinned' : 'Already pinned'} ${ref}${by === 'agent' ? " as an agent's note" : ''}`;
  return [
    `${what}: ${escapeTags(text)}`,
    replaced.length > 0 && `It replaces ${replaced.join(', ')}.`,
    by === 'agent'
      ? `The user can make it their own, in a terminal outside the agent: memoryctl pin --from ${ref}`
      : 'Agents are told it when a session starts and after a compaction. All pins: memoryctl pins',
  ];
}
