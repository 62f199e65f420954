import { groupBy, isUndecided, RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';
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

/** Stack traces of JavaScript, the JVM, .NET, Ruby, Python, Go and Rust. It keeps nothing, so it can run early. */
export const traces: Tool = {
  name: 'traces',
  rules: [{ key: 'traces.depth', limit: 6 }, { key: 'traces.same' }],
  applies: (output) => output.lines.some(({ head }) => isFrame(head)),
  read(output) {
    const all = findTraces(output);
    const traceKey = (trace: Frame[]): string =>
      trace.flatMap(({ lines }) => lines.filter(({ head }) => isFrame(head)).map(({ head }) => head)).join('\n');
    for (const same of groupBy(all, traceKey).values()) {
      for (const [at, trace] of same.entries()) {
        const above = output.lines[(trace[0]?.lines[0]?.index ?? 0) - 1];
        const goroutine = above && /^goroutine \d+ /.test(above.head) ? [above] : [];
        if (at > 1 - goroutine.length)
          output.cut([...goroutine, ...trace.flatMap(({ lines }) => lines)], 'traces.same');
        else trim(output, trace);
      }
    }
    output.cutAll(
      /^\s+\.\.\. \d+ (?:more|common frames omitted|lines matching cause stack trace \.\.\.)$/,
      'general.frames',
    );
  },
};

function trim(output: OutputLines, trace: Frame[]): void {
  const isPython = PYTHON.test(trace[0]?.lines[0]?.head ?? '');
  const innermostFirst = isPython ? trace.toReversed() : trace;
  const own = innermostFirst.filter(({ library }) => !library);
  const distinct = [...groupBy(own, frameLocation).values()].flatMap((same) => same.slice(0, 1));
  // If every frame is in a library, the innermost one is shown.
  const shown = new Set(own.length > 0 ? distinct.slice(0, output.limit('traces.depth')) : innermostFirst.slice(0, 1));
  for (const entry of distinct.slice(-1)) shown.add(entry);
  for (const frame of trace) {
    if (!shown.has(frame)) output.cut(frame.lines, frame.library ? 'general.frames' : 'traces.depth');
    else for (const line of frame.lines) line.hint = RANK.unusual;
  }
}

/** A frame's `file:line`, which is the same at every level of a recursion. */
function frameLocation({ lines }: Frame): string {
  const text = lines.map(({ head }) => head).join(' ');
  return /[^\s(]{1,200}\.\w+:\d+/.exec(text)?.[0] ?? text;
}

function findTraces(output: OutputLines): Frame[][] {
  const all: Frame[][] = [];
  let trace: Frame[] | undefined;
  for (let at = 0; at < output.lines.length;) {
    const frame = readFrame(output, at);
    if (!frame) trace = undefined;
    else if (trace) trace.push(frame);
    else {
      trace = [frame];
      all.push(trace);
    }
    at += frame?.lines.length ?? 1;
  }
  return all;
}

function readFrame(output: OutputLines, at: number): Frame | undefined {
  const line = output.lines[at];
  if (!line || !isUndecided(line)) return undefined;
  const next = output.lines[at + 1];
  if (next && GO.test(next.head) && /^\S/.test(line.head)) {
    const library = GO_LIBRARY.test(line.head) || GO_LIBRARY.test(next.head) || isLibraryFrame(next.head);
    return { lines: [line, next], library };
  }
  if (RUST.test(line.head)) {
    const location = next && /^ {9,}at \S/.test(next.head) ? [next] : [];
    const library = RUST_LIBRARY.test(line.head);
    return { lines: [line, ...location], library: library || location.some(({ head }) => isLibraryFrame(head)) };
  }
  if (!isFrame(line.head)) return undefined;
  const margin = line.head.indexOf('File');
  const isSource = ({ head, index }: Line): boolean =>
    index < at + 8 && !isFrame(head) && head.startsWith(' '.repeat(margin + 2));
  const source = PYTHON.test(line.head) ? output.following(line, isSource) : [];
  return { lines: [line, ...source], library: isLibraryFrame(line.head) };
}
