import { Reports, reportRules } from '../reports.js';
import { RANK, amountOf, groupBy, type Line, type Sheet, type Tool } from '../sheet.js';

const SECTION = /^={3,} (.+) ={3,}$/;
const TITLE = /^_+ (?!_ )(.+) _+$/;
const CAPTURED = /^-{3,} .+ -{3,}$/;
const TOTALS = /^(?:=+ )?(?:(?:\d+ [a-z ]{1,20}, )*\d+ [a-z ]{1,20}|no tests ran) in [\d.]+ ?s/;
const BANNER =
  /^(?:platform \w+ -- Python|(?:rootdir|configfile|plugins|cachedir|testpaths|asyncio): |collecting \.\.\.|collected \d+ items?$|hypothesis profile|-- Docs: |\d+ workers \[|created: \d+\/|scheduling tests via|bringing up nodes)/;
const PROGRESS =
  /^(?:\S+\.py )?[.FEsxX]+ *(?:\[ *\d+%\])?$|^\S+::\S.* (?:PASSED|SKIPPED|XFAIL)\b|^\[gw\d+\] .{0,8} PASSED |^PASSED \S+::/;
const PLACE = /^(\S+|<frozen \S+>):\d+:(?: in \S+| [\w.]+)?$/;
const LIBRARY = /(?:site|dist)-packages|\/lib\/python\d|^<frozen/;
const BOILERPLATE =
  /^(?:Hint: make sure your test|Traceback:$|ImportError while importing test module|self = <|E +(?:Use -v|Omitting \d+ identical|Full diff:)|E$|(?:_ )+_?$|\[gw\d+\] \w+ -- Python)/;

export const pytest: Tool = {
  name: 'pytest',
  rules: [
    ...reportRules('pytest'),
    { key: 'pytest.failed', description: 'Failing tests named with one message', limit: 10 },
    {
      key: 'pytest.warnings',
      description: 'Distinct warnings shown; beside failures, only if there are no more',
      limit: 3,
    },
  ],
  applies: (sheet) =>
    sheet.ran(/\bpy\.?test\b/) ||
    sheet.shows(/^=+ (?:test session starts|short test summary info|FAILURES) =+$/m) ||
    sheet.shows(/^(?:=+ )?(?:\d+ [a-z]+, ){0,6}\d+ (?:passed|failed)(?:, \d+ [a-z]+){0,6} in \d+\.\d+s\b/m),
  read(sheet) {
    for (const { head } of sheet.keepAll(TOTALS, RANK.total))
      sheet.countTests(amountOf(head, /(\d+) passed/), amountOf(head, /(\d+) failed/) + amountOf(head, /(\d+) error/));
    const named = keepSummary(sheet);
    const reports = new Reports(sheet, 'pytest');
    for (const line of sheet.open()) {
      const name = SECTION.exec(line.head)?.[1];
      if (!name || !/^(?:test session starts|FAILURES|ERRORS|warnings summary|short test summary)/.test(name)) continue;
      const body = sheet.following(line, ({ head }) => !SECTION.test(head) && !TOTALS.test(head));
      sheet.cut(line, 'pytest.passed');
      if (name.startsWith('warnings')) foldWarnings(sheet, body);
      else if (name === 'FAILURES' || name === 'ERRORS') readFailures(sheet, body, reports, named);
    }
    sheet.cutAll(BANNER, 'pytest.passed');
    // A run that was killed has no summary, and its last progress line says where it was.
    if (!sheet.tests)
      sheet.keep(
        sheet
          .open()
          .filter(({ head }) => PROGRESS.test(head))
          .slice(-1),
        RANK.context,
      );
    sheet.cutAll(PROGRESS, 'pytest.passed');
    if (named) sheet.cutAll(/^\S+::\S.* (?:FAILED|ERROR) +\[ *\d+%\]$/, 'pytest.same');
  },
};

/** The short summary, which has the full ids. Returns whether there is one. */
function keepSummary(sheet: Sheet): boolean {
  const lines = sheet.open().filter(({ head }) => /^(?:FAILED|ERROR) \S+(?:::|\.py\b)/.test(head));
  const idOf = ({ head }: Line): string => /^\w+ ([^[ ]+\[.*?\](?= - |$)|\S+)/.exec(head)?.[1] ?? head;
  for (const line of lines) sheet.failures.add(idOf(line));
  for (const same of groupBy(lines, (line) =>
    line.head.slice(line.head.indexOf(' ') + idOf(line).length + 1),
  ).values()) {
    // One broken fixture is one fault, however many tests use it.
    const oneFault = same.length > sheet.limit('pytest.failed') && same[0]?.head.startsWith('ERROR');
    if (oneFault) sheet.cut(same.slice(3), 'pytest.failed');
    sheet.cap(same, 'pytest.failed', RANK.error, 'like this');
    if (oneFault && same[2]) same[2].note = `+${same.length - 3} like this`;
  }
  return lines.length > 0;
}

function readFailures(sheet: Sheet, section: Line[], reports: Reports, named: boolean): void {
  for (const title of section.filter(({ head }) => TITLE.test(head))) {
    // Captured output is left to the general filter.
    const body = sheet.following(
      title,
      ({ head }) => ![TITLE, SECTION, CAPTURED, TOTALS].some((end) => end.test(head)),
    );
    if (!named) sheet.failures.add(TITLE.exec(title.head)?.[1] ?? '');
    if (body.some(({ head }) => head.startsWith('E '))) cutSource(sheet, body);
    // Every module that imports a broken one fails the same way, by its own path.
    const innermost = body.findLast((line) => !line.cut && PLACE.test(line.head));
    reports.add(body, title.head.includes('ERROR collecting') ? innermost : undefined);
    if (named && !body.some((line) => line.rank > 0)) sheet.cut(title, 'pytest.same');
    else sheet.keep(title, named ? RANK.odd : RANK.error);
  }
  sheet.cutAll(/^-{3,} Captured \w+ \w+ -{3,}$/, 'pytest.source');
}

/** Leaves the failing line of each frame in the project, its place, the arguments and the `E` lines. */
function cutSource(sheet: Sheet, body: Line[]): void {
  let frame: Line[] = [];
  for (const line of body) {
    const { head } = line;
    const above = sheet.near(line, -1);
    const isCalledLine = PLACE.test(above) && above.includes(': in ') && !LIBRARY.test(above);
    if (BOILERPLATE.test(head) || (head.startsWith(' ') && !isCalledLine)) sheet.cut(line, 'pytest.source');
    else if (PLACE.test(head)) {
      if (LIBRARY.test(head)) sheet.cut(head.includes(': in ') ? line : [...frame, line], 'general.frames');
      frame = [];
    } else if (/^>|^\w+ = /.test(head)) frame.push(line);
  }
}

function foldWarnings(sheet: Sheet, section: Line[]): void {
  const end = section.findIndex(({ head }) => /^-- Docs: |^-{3,} /.test(head));
  const body = end < 0 ? section : section.slice(0, end);
  const limit = sheet.limit('pytest.warnings');
  const messages = body.filter(({ head }) => /Warning: /.test(head));
  const kinds = [...groupBy(messages, ({ head }) => head.slice(head.indexOf('Warning: '))).values()];
  const shown = (sheet.failures.size === 0 || limit > 3 || messages.length <= limit ? kinds : []).slice(0, limit);
  sheet.keep(limit === Infinity ? body : shown.flatMap((kind) => kind.slice(0, 1)), RANK.detail);
  sheet.cut(body, 'pytest.warnings');
}
