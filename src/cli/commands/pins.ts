import { Option, type Command } from 'commander';
import { requireChoice } from '../../core/errors.js';
import { escapeTags } from '../../core/frame.js';
import { formatAge, LINK_ADVICE, type Lines } from '../../core/labels.js';
import { AUTHOR_LABELS, type LivePin, type Suggestion } from '../../core/pins.js';
import { count, oneLine } from '../../core/tokens.js';
import { quoteWord } from '../../io/command-text.js';
import { choiceOption, example, perform } from '../perform.js';
import { paint, table, warn } from '../terminal.js';

const FORMATS = ['text', 'md'];
const SUGGESTIONS_SHOWN = 8;
const SOURCES_SHOWN = 3;
const SOURCE_BYTES = 120;

export function addPins(program: Command): void {
  program
    .command('pins')
    .description("list this project's pins, or suggest some")
    .addOption(choiceOption('--format <format>', 'md prints them for AGENTS.md or CLAUDE.md', FORMATS))
    .addOption(new Option('--suggest', 'list what you have said in several threads; pins nothing').conflicts('format'))
    .addHelpText('after', example('pins', 'pins --suggest', 'pins --format md >> AGENTS.md'))
    .action(({ format = 'text', suggest }: { format?: string; suggest?: boolean }, command: Command) => {
      if (suggest) return perform(command, (memory) => memory.suggestPins(), renderSuggestions);
      const render = requireChoice('format', format, FORMATS) === 'md' ? renderMarkdown : renderList;
      return perform(command, (memory) => memory.pins(), render);
    });
}

function renderList(pins: LivePin[]): Lines {
  if (pins.length === 0)
    return [
      'This project has no pins. Add one with: memoryctl pin "<text>"   For ideas: memoryctl pins --suggest',
      LINK_ADVICE,
    ];
  const rows = pins.map(({ ref, by, at, text, source }) => [
    paint('bold', ref),
    AUTHOR_LABELS[by],
    formatAge(at).padStart(3),
    escapeTags(text) + (source ? paint('dim', `   (from ${source})`) : ''),
  ]);
  return [...table(rows), 'To correct one: memoryctl pin "<text>" --replaces <ref>   To remove: memoryctl unpin <ref>'];
}

/** An agent takes all of such a file for the user's orders, so agents' notes are left out. */
function renderMarkdown(pins: LivePin[]): Lines {
  const own = pins.filter(({ by }) => by === 'user');
  if (own.length < pins.length)
    warn(
      `Left out ${count(pins.length - own.length, "agent's note")}. To make one your own: memoryctl pin --from <ref>`,
    );
  else if (own.length === 0) warn('This project has no pins.');
  return own.length > 0 ? ['\n## Pinned\n', ...own.map(({ text }) => `- ${escapeTags(text)}`)] : [];
}

function renderSuggestions(suggestions: Suggestion[]): Lines {
  const [first] = suggestions;
  if (!first) return ['Nothing to suggest: found nothing that you said in several threads and have not pinned.'];
  const hidden = suggestions.length - SUGGESTIONS_SHOWN;
  return [
    ...suggestions
      .slice(0, SUGGESTIONS_SHOWN)
      .flatMap(({ text, threads, sources }) => [
        `${paint('bold', `"${escapeTags(text)}"`)}   in ${count(threads, 'thread')}`,
        ...sources
          .slice(0, SOURCES_SHOWN)
          .map(
            ({ ref, at, text }) =>
              `  ${paint('dim', ref)}  ${formatAge(at).padStart(4)}  ${oneLine(escapeTags(text), SOURCE_BYTES)}`,
          ),
      ]),
    hidden > 0 && `${hidden} more, and every source: memoryctl pins --suggest --json`,
    `Nothing was pinned. To pin one, in any words: memoryctl pin ${quoteWord(escapeTags(first.text))} --from ${first.sources[0]?.ref}`,
  ];
}
