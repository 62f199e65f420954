import { RANK, type Line, type Sheet, type Tool } from '../sheet.js';

const FILE = /^diff (?:--git|--cc|-[a-zA-Z]+) /;
const PART =
  /^(?:[ +\\-]|@@|$|index |(?:new|deleted) file|(?:old|new) mode|(?:dis)?similarity |rename |copy |Binary files)/;
const HEADER = /^(?:index |--- (?:a\/|\/dev)|\+\+\+ (?:b\/|\/dev)|similarity )/;
const GENERATED = /(?:lock(?:\.json|\.yaml)?|\.sum|\.min\.\w+|\.map|\.snap)$/;
const MAX_LINE_COST = 300;

/** Patches. A small one stays whole. Of a large one, every file is named and the room is shared among their changes. */
export const diff: Tool = {
  name: 'diff',
  rules: [
    {
      key: 'diff.bytes',
      description: 'Bytes of changed lines shown; a patch of this size stays whole',
      limit: 6500,
    },
    { key: 'diff.files', description: 'Files named', limit: 50 },
    { key: 'diff.context', description: 'Unchanged lines and headers of a large patch' },
  ],
  applies: (sheet) =>
    sheet.shows(/^diff (?:--git|--cc|-[a-zA-Z]+) .*\n(?:index |--- |new |deleted |old |similarity )/m),
  read(sheet) {
    const files = sheet
      .open()
      .filter(({ head }) => FILE.test(head))
      .map((title) => ({
        title,
        body: sheet.following(title, ({ head }) => PART.test(head) && !/^--- (?:FAIL|PASS)/.test(head)),
      }));
    const all = files.flatMap(({ title, body }) => [title, ...body]);
    if (costOf(all) <= sheet.limit('diff.bytes')) return sheet.keep(all, RANK.context);

    const named = files.slice(0, sheet.limit('diff.files'));
    for (const { title, body } of files.slice(named.length)) sheet.cut([title, ...body], 'diff.files');
    for (const { title } of named) sheet.keep(title, RANK.context);
    shareRoom(
      sheet,
      named.filter(({ title }) => !GENERATED.test(title.head)).map(({ body }) => hunksOf(body)),
    );
    for (const { title, body } of named) {
      const changes = body.filter(isChange);
      sheet.keep(
        body.filter(({ head }) => /^(?:(?:new|deleted) file|Binary files)/.test(head)),
        RANK.odd,
      );
      if (changes.some((line) => line.rank === 0)) title.note = tally(changes);
      sheet.cut(changes, 'diff.bytes');
      sheet.cut(body, 'diff.context');
    }
    const unnamed = files.length > named.length ? `, ${files.length - named.length} not named` : '';
    sheet.notes.push(`${files.length} files${unnamed}; ${tally(all.filter(isChange))}`);
  },
};

/** Each file in turn shows a hunk. A change that was already shown in another file waits until the end. */
function shareRoom(sheet: Sheet, files: Line[][][]): void {
  const seen = new Set<string>();
  const hunks = files
    .flatMap((file) =>
      file.map((lines, turn) => {
        const change = lines
          .slice(1)
          .map(({ head }) => head)
          .join('\n');
        return { lines, turn: seen.size === seen.add(change).size ? Number.MAX_SAFE_INTEGER : turn };
      }),
    )
    .sort((a, b) => a.turn - b.turn);
  let room = sheet.limit('diff.bytes');
  const fits = costOf(hunks.flatMap(({ lines }) => lines)) <= room;
  const share = fits ? room : Math.max(500, room / hunks.length);
  for (const { lines } of hunks) {
    let cost = 0;
    const shown = lines.filter((line) => (cost += costOf([line])) <= share);
    if (costOf(shown) > room) continue;
    room -= costOf(shown);
    sheet.keep(shown, RANK.odd);
  }
}

/** Each hunk as its header and its changed lines. */
function hunksOf(body: Line[]): Line[][] {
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

function tally(changes: Line[]): string {
  const added = changes.filter(({ head }) => head.startsWith('+')).length;
  return `+${added} -${changes.length - added}`;
}

function costOf(lines: Line[]): number {
  return lines.reduce((sum, { head }) => sum + Math.min(head.length, MAX_LINE_COST) + 1, 0);
}
