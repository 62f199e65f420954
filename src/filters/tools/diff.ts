import { takeFitting } from '../../core/fit.js';
import { RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';

const FILE = /^diff (?:--git|--cc|-[a-zA-Z]+) /;
const PART =
  /^(?:[ +\\-]|@@|$|index |(?:new|deleted) file|(?:old|new) mode|(?:dis)?similarity |rename |copy |Binary files)/;
const HEADER = /^(?:index |--- (?:a\/|\/dev)|\+\+\+ (?:b\/|\/dev)|similarity )/;
const GENERATED = /(?:lock(?:\.json|\.yaml)?|\.sum|\.min\.\w+|\.map|\.snap)$/;
const MAX_LINE_COST = 300;

/** Patches. A small one stays whole. For a large one, every file is named and the files share the byte limit. */
export const diff: Tool = {
  name: 'diff',
  rules: [{ key: 'diff.bytes', limit: 6500 }, { key: 'diff.files', limit: 50 }, { key: 'diff.context' }],
  applies: (output) =>
    output.shows(/^diff (?:--git|--cc|-[a-zA-Z]+) .*\n(?:index |--- |new |deleted |old |similarity )/m),
  read(output) {
    const files = output.undecided(FILE).map((title) => ({
      title,
      body: output.following(title, ({ head }) => PART.test(head) && !/^--- (?:FAIL|PASS)/.test(head)),
    }));
    const all = files.flatMap(({ title, body }) => [title, ...body]);
    if (measureLines(all) <= output.limit('diff.bytes')) return output.keep(all, RANK.context);

    const named = files.slice(0, output.limit('diff.files'));
    for (const { title, body } of files.slice(named.length)) output.cut([title, ...body], 'diff.files');
    for (const { title } of named) output.keep(title, RANK.context);
    const hunks = named.filter(({ title }) => !GENERATED.test(title.head)).map(({ body }) => splitHunks(body));
    keepHunks(output, hunks);
    for (const { title, body } of named) {
      const changes = body.filter(isChange);
      const fileNotes = body.filter(({ head }) => /^(?:(?:new|deleted) file|Binary files)/.test(head));
      output.keep(fileNotes, RANK.unusual);
      if (changes.some((line) => line.rank === 0)) title.note = formatChangeCounts(changes);
      output.cut(changes, 'diff.bytes');
      output.cut(body, 'diff.context');
    }
    const unnamed = files.length > named.length ? `, ${files.length - named.length} not named` : '';
    output.notes.push(`${files.length} files${unnamed}; ${formatChangeCounts(all.filter(isChange))}`);
  },
};

/** Takes one hunk from each file in turn. A hunk that repeats an earlier one goes last. */
function keepHunks(output: OutputLines, files: Line[][][]): void {
  const seen = new Set<string>();
  const hunks = files
    .flatMap((file) =>
      file.map((lines, turn) => {
        const change = lines
          .slice(1)
          .map(({ head }) => head)
          .join('\n');
        const isRepeat = seen.has(change);
        seen.add(change);
        return { lines, turn: isRepeat ? Number.MAX_SAFE_INTEGER : turn };
      }),
    )
    .sort((a, b) => a.turn - b.turn);
  let room = output.limit('diff.bytes');
  const fits = measureLines(hunks.flatMap(({ lines }) => lines)) <= room;
  const share = fits ? room : Math.max(500, room / hunks.length);
  for (const { lines } of hunks) {
    const shown = takeFitting(lines, share, (line) => measureLines([line]));
    if (measureLines(shown) > room) continue;
    room -= measureLines(shown);
    output.keep(shown, RANK.unusual);
  }
}

/** Each hunk as its header and its changed lines. */
function splitHunks(body: Line[]): Line[][] {
  const hunks: Line[][] = [];
  for (const line of body) {
    if (line.head.startsWith('@@')) hunks.push([line]);
    else if (isChange(line)) hunks.at(-1)?.push(line);
  }
  return hunks;
}

function isChange({ head }: Line): boolean {
  return /^[+-]/.test(head) && !HEADER.test(head);
}

function formatChangeCounts(changes: Line[]): string {
  const added = changes.filter(({ head }) => head.startsWith('+')).length;
  return `+${added} -${changes.length - added}`;
}

function measureLines(lines: Line[]): number {
  return lines.reduce((sum, { head }) => sum + Math.min(head.length, MAX_LINE_COST) + 1, 0);
}
