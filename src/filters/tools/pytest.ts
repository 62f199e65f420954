import { groupBy, parseCount, RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';
import { reportRules, Reports } from '../reports.js';

const SECTION = /^={3,} (.+) ={3,}$/;
const TITLE = /^_+ (?!_ )(.+) _+$/;
const CAPTURED = /^-{3,} .+ -{3,}$/;
const TOTALS = /^(?:=+ )?(?:(?:\d+ [a-z ]{1,20}, )*\d+ [a-z ]{1,20}|no tests ran) in [\d.]+ ?s/;
const BANNER =
  /^(?:platform \w+ -- Python|(?:rootdir|configfile|plugins|cachedir|testpaths|asyncio): |collecting \.\.\.|collected \d+ items?$|hypothesis profile|-- Docs: |\d+ workers \[|created: \d+\/|scheduling tests via|bringing up nodes)/;
const PROGRESS =
  /^(?:\S+\.py )?[.FEsxX]+ *(?:\[ *\d+%\])?$|^\S+::\S.* (?:PASSED|SKIPPED|XFAIL)\b|^\[gw\d+\] .{0,8} PASSED |^PASSED \S+::/;
const LOCATION = /^(\S+|<frozen \S+>):\d+:(?: in \S+| [\w.]+)?$/;
const LIBRARY = /(?:site|dist)-packages|\/lib\/python\d|^<frozen/;
const BOILERPLATE =
  /^(?:Hint: make sure your test|Traceback:$|ImportError while importing test module|self = <|E +(?:Use -v|Omitting \d+ identical|Full diff:)|E$|(?:_ )+_?$|\[gw\d+\] \w+ -- Python)/;

export const pytest: Tool = {
  name: 'pytest',
  rules: [...reportRules('pytest'), { key: 'pytest.failed', limit: 10 }, { key: 'pytest.warnings', limit: 3 }],
  applies: (output) =>
    output.ran(/\bpy\.?test\b/) ||
    output.shows(/^=+ (?:test session starts|short test summary info|FAILURES) =+$/m) ||
    output.shows(/^(?:=+ )?(?:\d+ [a-z]+, ){0,6}\d+ (?:passed|failed)(?:, \d+ [a-z]+){0,6} in \d+\.\d+s\b/m),
  read(output) {
    for (const { head } of output.keepAll(TOTALS, RANK.total))
      output.countTests(
        parseCount(head, /(\d+) passed/),
        parseCount(head, /(\d+) failed/) + parseCount(head, /(\d+) error/),
      );
    const named = keepSummary(output);
    const reports = new Reports(output, 'pytest');
    for (const line of output.undecided()) {
      const name = SECTION.exec(line.head)?.[1];
      if (!name || !/^(?:test session starts|FAILURES|ERRORS|warnings summary|short test summary)/.test(name)) continue;
      const body = output.following(line, ({ head }) => !SECTION.test(head) && !TOTALS.test(head));
      output.cut(line, 'pytest.passed');
      if (name.startsWith('warnings')) collapseWarnings(output, body);
      else if (name === 'FAILURES' || name === 'ERRORS') readFailures(output, body, reports, named);
    }
    output.cutAll(BANNER, 'pytest.passed');
    // A run that was killed has no summary, and its last progress line says where it was.
    if (!output.tests) output.keep(output.undecided(PROGRESS).slice(-1), RANK.context);
    output.cutAll(PROGRESS, 'pytest.passed');
    if (named) output.cutAll(/^\S+::\S.* (?:FAILED|ERROR) +\[ *\d+%\]$/, 'pytest.same');
  },
};

/** Keeps the short summary, which has the full test ids. Returns whether there is one. */
function keepSummary(output: OutputLines): boolean {
  const lines = output.undecided(/^(?:FAILED|ERROR) \S+(?:::|\.py\b)/);
  const parseTestId = ({ head }: Line): string => /^\w+ ([^[ ]+\[.*?\](?= - |$)|\S+)/.exec(head)?.[1] ?? head;
  for (const line of lines) output.failures.add(parseTestId(line));
  const parseReason = (line: Line): string => line.head.slice(line.head.indexOf(' ') + parseTestId(line).length + 1);
  for (const same of groupBy(lines, parseReason).values()) {
    // One broken fixture is one fault, however many tests use it.
    const oneFault = same.length > output.limit('pytest.failed') && same[0]?.head.startsWith('ERROR');
    if (oneFault) output.cut(same.slice(3), 'pytest.failed');
    output.cap(same, 'pytest.failed', RANK.error, 'like this');
    if (oneFault && same[2]) same[2].note = `+${same.length - 3} like this`;
  }
  return lines.length > 0;
}

function readFailures(output: OutputLines, section: Line[], reports: Reports, named: boolean): void {
  for (const title of section.filter(({ head }) => TITLE.test(head))) {
    // Captured output is left to the general filter.
    const body = output.following(
      title,
      ({ head }) => ![TITLE, SECTION, CAPTURED, TOTALS].some((end) => end.test(head)),
    );
    if (!named) output.failures.add(TITLE.exec(title.head)?.[1] ?? '');
    if (body.some(({ head }) => head.startsWith('E '))) cutSource(output, body);
    // Every module that imports a broken one fails the same way, by its own path.
    const innermost = body.findLast((line) => !line.cut && LOCATION.test(line.head));
    reports.add(body, title.head.includes('ERROR collecting') ? innermost : undefined);
    if (named && !body.some((line) => line.rank > 0)) output.cut(title, 'pytest.same');
    else output.keep(title, named ? RANK.unusual : RANK.error);
  }
  output.cutAll(/^-{3,} Captured \w+ \w+ -{3,}$/, 'pytest.source');
}

/** Cuts quoted source. Leaves each project frame's failing line and location, the arguments and the `E` lines. */
function cutSource(output: OutputLines, body: Line[]): void {
  let frame: Line[] = [];
  for (const line of body) {
    const { head } = line;
    const above = output.near(line, -1);
    const isCalledLine = LOCATION.test(above) && above.includes(': in ') && !LIBRARY.test(above);
    if (BOILERPLATE.test(head) || (head.startsWith(' ') && !isCalledLine)) output.cut(line, 'pytest.source');
    else if (LOCATION.test(head)) {
      if (LIBRARY.test(head)) output.cut(head.includes(': in ') ? line : [...frame, line], 'general.frames');
      frame = [];
    } else if (/^>|^\w+ = /.test(head)) frame.push(line);
  }
}

function collapseWarnings(output: OutputLines, section: Line[]): void {
  const end = section.findIndex(({ head }) => /^-- Docs: |^-{3,} /.test(head));
  const body = end < 0 ? section : section.slice(0, end);
  const limit = output.limit('pytest.warnings');
  const messages = body.filter(({ head }) => /Warning: /.test(head));
  const kinds = [...groupBy(messages, ({ head }) => head.slice(head.indexOf('Warning: '))).values()];
  const shown = (output.failures.size === 0 || limit > 3 || messages.length <= limit ? kinds : []).slice(0, limit);
  output.keep(limit === Infinity ? body : shown.flatMap((kind) => kind.slice(0, 1)), RANK.detail);
  output.cut(body, 'pytest.warnings');
}
