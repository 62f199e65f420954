import { RANK, groupBy, isOpen, type Line, type Sheet, type Tool } from '../sheet.js';
import { isFrame, isLibraryFrame } from '../signals.js';

/** One call, which some languages write on two or three lines. */
interface Frame {
  lines: Line[];
  library: boolean;
}

const PYTHON = /^\s+File ".*", line \d/;
const RUST = /^ {1,3}\d+: +(?:0x\w+ - |\S*::|<)/;
const RUST_LIBRARY =
  /: +(?:0x\w+ - )?(?:<?&?(?:dyn )?(?:core|std|alloc|tokio|test)(?:\[\w+\])?::|__rust|<fn\(|(?:\w+|<unknown>)$)/;
const GO = /^\t\S+\.(?:go|s):\d+(?: \+0x\w+)?(?: fp=.*)?$/;
const GO_LIBRARY =
  /^(?:created by )?(?:testing|runtime|reflect|sync|internal|net\/http|time)[./]|^panic\(|_testmain\.go/;

/** Stack traces of JavaScript, the JVM, .NET, Ruby, Python, Go and Rust. It only cuts, so that it can go first. */
export const traces: Tool = {
  name: 'traces',
  rules: [
    {
      key: 'traces.depth',
      description: "Frames of the project's own code shown in one trace, besides the outermost",
      limit: 6,
    },
    { key: 'traces.same', description: 'Traces and goroutines that repeat an earlier one' },
  ],
  applies: (sheet) => sheet.lines.some(({ head }) => isFrame(head)),
  read(sheet) {
    const all = tracesOf(sheet);
    const placesOf = (trace: Frame[]): string =>
      trace.flatMap(({ lines }) => lines.filter(({ head }) => isFrame(head)).map(({ head }) => head)).join('\n');
    for (const same of groupBy(all, placesOf).values()) {
      for (const [at, trace] of same.entries()) {
        const above = sheet.lines[(trace[0]?.lines[0]?.index ?? 0) - 1];
        const goroutine = above && /^goroutine \d+ /.test(above.head) ? [above] : [];
        if (at > 1 - goroutine.length) sheet.cut([...goroutine, ...trace.flatMap(({ lines }) => lines)], 'traces.same');
        else trim(sheet, trace);
      }
    }
    sheet.cutAll(
      /^\s+\.\.\. \d+ (?:more|common frames omitted|lines matching cause stack trace \.\.\.)$/,
      'general.frames',
    );
  },
};

function trim(sheet: Sheet, trace: Frame[]): void {
  const isPython = PYTHON.test(trace[0]?.lines[0]?.head ?? '');
  const innermostFirst = isPython ? trace.toReversed() : trace;
  const own = innermostFirst.filter(({ library }) => !library);
  const distinct = [...groupBy(own, placeOf).values()].flatMap((same) => same.slice(0, 1));
  // With no frame of its own, the innermost one is all that says where it happened.
  const shown = new Set(own.length > 0 ? distinct.slice(0, sheet.limit('traces.depth')) : innermostFirst.slice(0, 1));
  for (const entry of distinct.slice(-1)) shown.add(entry);
  for (const frame of trace) {
    if (!shown.has(frame)) sheet.cut(frame.lines, frame.library ? 'general.frames' : 'traces.depth');
    else for (const line of frame.lines) line.hint = RANK.odd;
  }
}

/** The same for every level of a recursion. */
function placeOf({ lines }: Frame): string {
  const text = lines.map(({ head }) => head).join(' ');
  return /[^\s(]{1,200}\.\w+:\d+/.exec(text)?.[0] ?? text;
}

function tracesOf(sheet: Sheet): Frame[][] {
  const all: Frame[][] = [];
  let trace: Frame[] | undefined;
  for (let at = 0; at < sheet.lines.length;) {
    const frame = frameAt(sheet, at);
    if (!frame) trace = undefined;
    else if (trace) trace.push(frame);
    else all.push((trace = [frame]));
    at += frame?.lines.length ?? 1;
  }
  return all;
}

function frameAt(sheet: Sheet, at: number): Frame | undefined {
  const line = sheet.lines[at];
  if (!line || !isOpen(line)) return undefined;
  const next = sheet.lines[at + 1];
  if (next && GO.test(next.head) && /^\S/.test(line.head))
    return {
      lines: [line, next],
      library: GO_LIBRARY.test(line.head) || GO_LIBRARY.test(next.head) || isLibraryFrame(next.head),
    };
  if (RUST.test(line.head)) {
    const place = next && /^ {9,}at \S/.test(next.head) ? [next] : [];
    const library = RUST_LIBRARY.test(line.head);
    return { lines: [line, ...place], library: library || place.some(({ head }) => isLibraryFrame(head)) };
  }
  if (!isFrame(line.head)) return undefined;
  const margin = line.head.indexOf('File');
  const source = PYTHON.test(line.head)
    ? sheet.following(
        line,
        ({ head, index }) => index < at + 8 && !isFrame(head) && head.startsWith(' '.repeat(margin + 2)),
      )
    : [];
  return { lines: [line, ...source], library: isLibraryFrame(line.head) };
}
