import { RANK, groupBy, indentOf, type Line, type Sheet, type Tool } from '../sheet.js';

const LISTS =
  /^(?:ls|find|fd|tree|du|git ls-files|rg .*--files|(?:npm|pnpm) (?:ls|list)|cargo tree|pip3? (?:list|freeze))\b/;
const SEARCHES = /^(?:[ef]?grep|rg|ag|git grep)\b/;
const READS_SOURCE =
  /^(?:cat|head|tail|sed|nl) .*\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|[ch](?:pp)?|cs|sh|md|toml|ya?ml|css|html|sql)$/;
/** A pipe into anything else may turn the list into another program's output. */
const TRANSFORMED = /\s\|\s*(?!\s|head|tail|sort|uniq|e?grep|sed|nl|cat)|-exec\b/;
const COMPLAINT = /^(?:ls|find|fd|tree|du|e?grep|rg|cat|npm)(?:: | error| ERR!)|\b(?:UNMET|invalid:|extraneous)/;
const LONG_FORM = /^([-dlcbps])[-rwxsStT]{9}/;
const MATCH = /^([^\s:]{1,300}[./][^\s:]{0,100}):/;
const NAMED_GROUPS = 8;

/** Lists of files, matches and packages, and files printed whole. The agent asked for these, so it gets a fair sample. */
export const listing: Tool = {
  name: 'listing',
  rules: [
    {
      key: 'listing.entries',
      description: 'Bytes of a list shown, spread over its folders, files or levels',
      limit: 2000,
    },
    { key: 'listing.file', description: 'Bytes shown of a source file', limit: 7000 },
  ],
  applies: ({ run: { command, steps } }) =>
    steps.length > 0 &&
    !TRANSFORMED.test(command.slice(0, 4000)) &&
    steps.every((step) => LISTS.test(step) || READS_SOURCE.test(step) || SEARCHES.test(step)),
  read(sheet) {
    if (sheet.ran(READS_SOURCE)) return keepWithin(sheet, sheet.lines, 'listing.file');
    const lines = sheet.open().filter(({ head }) => head && !COMPLAINT.test(head));
    const searched = sheet.ran(SEARCHES) && !sheet.ran(/ -\w*l\b|--files/);
    // Matches within one file, or in logs, are better served by the general filter.
    if (searched && (lines.filter(({ head }) => MATCH.test(head)).length < lines.length / 8 || sheet.ran(/\.log\b/)))
      return;
    const isTree = lines.some(({ head }) => /^[├└]/.test(head));
    const groups = groupBy(lines, searched ? fileOf : isTree ? depthOf : placeOf);
    const turns = [...groups].flatMap(([key, group]) =>
      group.map((line, turn) => ({ line, turn: isTree ? Number(key) : turn })),
    );
    keepWithin(
      sheet,
      turns.sort((a, b) => a.turn - b.turn).map(({ line }) => line),
      'listing.entries',
    );
    if (lines.some((line) => line.cut))
      sheet.notes.push(isTree ? `${lines.length} entries; top levels first` : census(lines, searched));
  },
};

function keepWithin(sheet: Sheet, lines: Line[], rule: string): void {
  const cost = (line: Line): number => Math.min(line.text.length, 300) + 1;
  let room = sheet.limit(rule);
  // A list that nearly fits is worth more whole.
  if (rule === 'listing.entries' && lines.reduce((sum, line) => sum + cost(line), 0) <= 1.5 * room) room = Infinity;
  for (const line of lines) if ((room -= cost(line)) >= 0) sheet.keep(line, RANK.total);
  sheet.cut(lines, rule);
}

function fileOf({ head }: Line): string {
  return MATCH.exec(head)?.[1] ?? /^(\S{1,300}?)-\d+-/.exec(head)?.[1] ?? '';
}

function depthOf(line: Line): string {
  return String(Math.max(line.head.search(/[├└]/) + 1, indentOf(line)));
}

/** The top two folders of a path; in one folder, the type of file. */
function placeOf({ head }: Line): string {
  const type = LONG_FORM.exec(head)?.[1];
  if (type && type !== '-') return type === 'd' ? 'folders' : type === 'l' ? 'links' : 'special';
  const parts = (head.split(/\s/).at(-1) ?? '').replace(/^\.\//, '').split('/');
  if (parts.length > 1) return `${parts.slice(0, Math.min(parts[0] ? 2 : 4, parts.length - 1)).join('/')}/`;
  return `*${/\.\w{1,8}$/.exec(parts[0] ?? '')?.[0] ?? ''}`;
}

function census(lines: Line[], searched: boolean): string {
  const groups = [...groupBy(lines, searched ? fileOf : placeOf)].sort((a, b) => b[1].length - a[1].length);
  const named = groups.slice(0, NAMED_GROUPS).map(([name, group]) => `${name.slice(-60) || 'other'} ${group.length}`);
  const rest = groups.length > NAMED_GROUPS ? `, and ${groups.length - NAMED_GROUPS} more` : '';
  return `${lines.length} ${searched ? 'matches' : 'entries'}: ${named.join(', ')}${rest}`;
}
