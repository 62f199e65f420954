import { takeFitting } from '../../core/fit.js';
import { groupBy, indentWidth, RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';

const LISTS =
  /^(?:ls|find|fd|tree|du|git ls-files|rg .*--files|(?:npm|pnpm) (?:ls|list)|cargo tree|pip3? (?:list|freeze))\b/;
const SEARCHES = /^(?:[ef]?grep|rg|ag|git grep)\b/;
const READS_SOURCE =
  /^(?:cat|head|tail|sed|nl) .*\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|[ch](?:pp)?|cs|sh|md|toml|ya?ml|css|html|sql)$/;
/** A pipe into anything else may turn the list into another program's output. */
const TRANSFORMED = /\s\|\s*(?!\s|head|tail|sort|uniq|e?grep|sed|nl|cat)|-exec\b/;
const ERROR_LINE = /^(?:ls|find|fd|tree|du|e?grep|rg|cat|npm)(?:: | error| ERR!)|\b(?:UNMET|invalid:|extraneous)/;
const LONG_FORM = /^([-dlcbps])[-rwxsStT]{9}/;
const MATCH = /^([^\s:]{1,300}[./][^\s:]{0,100}):/;
const NAMED_GROUPS = 8;

/** Lists of files, matches and packages, and files printed whole. A long list is sampled evenly across its groups. */
export const listing: Tool = {
  name: 'listing',
  rules: [
    { key: 'listing.entries', limit: 2000 },
    { key: 'listing.file', limit: 7000 },
  ],
  applies: ({ run: { command, steps } }) =>
    steps.length > 0 &&
    !TRANSFORMED.test(command.slice(0, 4000)) &&
    steps.every((step) => LISTS.test(step) || READS_SOURCE.test(step) || SEARCHES.test(step)),
  read(output) {
    if (output.ran(READS_SOURCE)) return keepWithin(output, output.lines, 'listing.file');
    const lines = output.undecided().filter(({ head }) => head && !ERROR_LINE.test(head));
    const searched = output.ran(SEARCHES) && !output.ran(/ -\w*l\b|--files/);
    // Matches within one file, or in logs, are better served by the general filter.
    if (searched && (lines.filter(({ head }) => MATCH.test(head)).length < lines.length / 8 || output.ran(/\.log\b/)))
      return;
    const isTree = lines.some(({ head }) => /^[├└]/.test(head));
    const groups = groupBy(lines, searched ? fileKey : isTree ? depthKey : folderKey);
    const turns = [...groups].flatMap(([key, group]) =>
      group.map((line, turn) => ({ line, turn: isTree ? Number(key) : turn })),
    );
    const interleaved = turns.sort((a, b) => a.turn - b.turn).map(({ line }) => line);
    keepWithin(output, interleaved, 'listing.entries');
    if (lines.some((line) => line.cut))
      output.notes.push(isTree ? `${lines.length} entries; top levels first` : summariseGroups(lines, searched));
  },
};

function keepWithin(output: OutputLines, lines: Line[], rule: string): void {
  const cost = (line: Line): number => Math.min(line.text.length, 300) + 1;
  let room = output.limit(rule);
  // A list that is only a little over the limit is shown whole.
  if (rule === 'listing.entries' && lines.reduce((sum, line) => sum + cost(line), 0) <= 1.5 * room) room = Infinity;
  output.keep(takeFitting(lines, room, cost), RANK.total);
  output.cut(lines, rule);
}

function fileKey({ head }: Line): string {
  return MATCH.exec(head)?.[1] ?? /^(\S{1,300}?)-\d+-/.exec(head)?.[1] ?? '';
}

function depthKey(line: Line): string {
  return String(Math.max(line.head.search(/[├└]/) + 1, indentWidth(line)));
}

/** Groups an entry by the top two folders of its path or, if it has no folder, by its type or extension. */
function folderKey({ head }: Line): string {
  const type = LONG_FORM.exec(head)?.[1];
  if (type && type !== '-') return type === 'd' ? 'folders' : type === 'l' ? 'links' : 'special';
  const parts = (head.split(/\s/).at(-1) ?? '').replace(/^\.\//, '').split('/');
  if (parts.length > 1) return `${parts.slice(0, Math.min(parts[0] ? 2 : 4, parts.length - 1)).join('/')}/`;
  return `*${/\.\w{1,8}$/.exec(parts[0] ?? '')?.[0] ?? ''}`;
}

function summariseGroups(lines: Line[], searched: boolean): string {
  const groups = [...groupBy(lines, searched ? fileKey : folderKey)].sort((a, b) => b[1].length - a[1].length);
  const named = groups.slice(0, NAMED_GROUPS).map(([name, group]) => `${name.slice(-60) || 'other'} ${group.length}`);
  const rest = groups.length > NAMED_GROUPS ? `, and ${groups.length - NAMED_GROUPS} more` : '';
  return `${lines.length} ${searched ? 'matches' : 'entries'}: ${named.join(', ')}${rest}`;
}
