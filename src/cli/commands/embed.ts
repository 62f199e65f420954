import { Option, type Command } from 'commander';
import type { EmbedOptions, EmbedResult } from '../../app/embed.js';
import { openContext } from '../../context/context.js';
import { count, grouped } from '../../core/tokens.js';
import { runBackgroundEmbedder, embedShard } from '../../search/embedding/background.js';
import { example, perform } from '../perform.js';

export function addEmbed(program: Command): void {
  program
    .command('embed')
    .summary('finish the vectors for search by meaning now, or change the model')
    .description(
      'Embeds the records that still wait, in the foreground. The model (24 MB) is downloaded the first time.',
    )
    .option(
      '--model <name>',
      'from now on use this ONNX model, and embed all again: a name on Hugging Face, a folder, or default',
    )
    .addOption(new Option('--background').hideHelp())
    .addOption(new Option('--share <part/of>').hideHelp())
    .addHelpText('after', example('embed', 'embed --model ./models/e5-small-v2', 'embed --model default'))
    .action(act);
}

function act(options: EmbedOptions & { background?: boolean; share?: string }, command: Command): Promise<void> {
  if (options.background) return runBackgroundEmbedder(openContext({}));
  const [part = 0, of] = options.share?.split('/').map(Number) ?? [];
  return of ? embedShard(openContext({}), { part, of }) : perform(command, (memory) => memory.embed(options), render);
}

function render({ embedded, pending }: EmbedResult): string[] {
  return [
    `Embedded ${count(embedded, 'record')}; ${pending > 0 ? grouped(pending) : 'none'} waiting. Next: memoryctl recall "<words>"`,
  ];
}
