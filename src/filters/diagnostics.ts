import { RANK, groupBy, type Line, type Rule, type Sheet } from './sheet.js';
import { isDecoration, stable } from './signals.js';

/** One finding of a compiler or linter. */
export interface Diagnostic {
  severity: 'error' | 'warning';
  file: string;
  /** Its code or rule, if the tool gives one. */
  code: string | undefined;
  message: string;
  /** The lines that say what and where. The last one carries the count of those like it. */
  lines: Line[];
  /** Source excerpts, notes and hints. */
  detail: Line[];
}

/** A warning of a kind this rare may be the cause of an error. */
const RARE = 3;
const DETAILED_ERRORS = 8;

/** The rules of a compiler or linter, less those for what it never prints. */
export function diagnosticRules(tool: string, without?: 'warnings' | 'detail'): Rule[] {
  return [
    { key: `${tool}.errors`, description: 'Errors shown with one message; four times as many of one kind', limit: 3 },
    { key: `${tool}.warnings`, description: 'Warnings shown: the rare ones, then one of each kind', limit: 8 },
    { key: `${tool}.detail`, description: 'Lines of source and notes shown under an error', limit: 8 },
  ].filter(({ key }) => key !== `${tool}.${without}`);
}

/** Keeps each distinct error, a few of each repeated one, and one warning of each kind. */
export function foldDiagnostics(sheet: Sheet, tool: string, diagnostics: Diagnostic[]): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const warnings = diagnostics.filter(({ severity }) => severity === 'warning');
  foldErrors(sheet, tool, errors);
  foldWarnings(sheet, tool, warnings, errors.length > 0);
  for (const { lines } of errors) sheet.cut(lines, `${tool}.errors`);
  for (const { detail } of errors) sheet.cut(detail, `${tool}.detail`);
  for (const { lines, detail } of warnings) sheet.cut([...lines, ...detail], `${tool}.warnings`);
}

function foldErrors(sheet: Sheet, tool: string, errors: Diagnostic[]): void {
  const limit = sheet.limit(`${tool}.errors`);
  let detailed = 0;
  for (const { file, code, message } of errors)
    sheet.failures.add(`${file ? `${file}: ` : ''}${code ? `${code} ` : ''}${message.slice(0, 200)}`);
  const kinds = [...groupBy(errors, kindOf).values()];
  const floods = kinds.filter((kind) => kind.length > 4 * limit).length;
  for (const kind of kinds) {
    // A message of a rare form goes first, since a flood of another form would crowd it out.
    const forms = [...groupBy(kind, ({ message }) => formOf(message)).values()].sort((a, b) => a.length - b.length);
    const messages = forms.flatMap((form) => byMessage(form).slice(0, (form.length > 4 * limit ? 2 : 4) * limit));
    // Each message comes before the second place of any, and a flood shows fewer of each.
    const flood = kind.length > 4 * limit;
    const places = flood && Math.max(messages.length, floods) > limit ? 1 : flood ? limit : Infinity;
    const shown = messages.flatMap((same) => same.slice(0, places)).slice(0, 4 * limit);
    for (const [at, error] of shown.entries()) {
      const isNew = error.message !== shown[at - 1]?.message;
      sheet.keep(error.lines, isNew && at < limit ? RANK.error : RANK.context);
      if (!isNew || (flood && at > 0) || detailed++ >= DETAILED_ERRORS * Math.max(1, limit / 3)) continue;
      const detail = error.detail.filter(({ head }) => !isDecoration(head) && !/^\s*\d+ \|$/.test(head));
      const distinct = [...groupBy(detail, ({ head }) => head).values()].flatMap((same) => same.slice(0, 1));
      sheet.keep(distinct.slice(0, sheet.limit(`${tool}.detail`)), RANK.odd);
    }
    noteRest(kind, shown);
  }
  if (sheet.limit(`${tool}.detail`) === Infinity) for (const { detail } of errors) sheet.keep(detail, RANK.detail);
}

function foldWarnings(sheet: Sheet, tool: string, warnings: Diagnostic[], hasErrors: boolean): void {
  const limit = sheet.limit(`${tool}.warnings`);
  const kinds = [...groupBy(warnings, kindOf).values()].sort((a, b) => a.length - b.length);
  const rare = kinds.filter((kind) => kind.length <= RARE);
  const common = kinds.slice(rare.length);
  const firsts = (of: Diagnostic[][]): Diagnostic[] => of.flatMap((kind) => kind.slice(0, 1));
  const wanted = [
    ...firsts(rare),
    ...(hasErrors ? [] : firsts(common)),
    ...rare.flat(),
    ...(limit > 8 ? warnings : []),
  ];
  const shown = new Set([...new Set(wanted)].slice(0, limit));
  for (const { lines, detail } of shown) sheet.keep(limit === Infinity ? [...lines, ...detail] : lines, RANK.detail);
  for (const kind of kinds)
    noteRest(
      kind,
      kind.filter((warning) => shown.has(warning)),
    );
}

function byMessage(diagnostics: Diagnostic[]): Diagnostic[][] {
  return [...groupBy(diagnostics, ({ message }) => message).values()];
}

function noteRest(kind: Diagnostic[], shown: Diagnostic[]): void {
  const last = shown.at(-1)?.lines.at(-1);
  const seen = new Set(shown);
  const rest = kind.filter((each) => !seen.has(each));
  const files = new Set(rest.map(({ file }) => file)).size;
  if (last && rest.length > 0) last.note = `+${rest.length} like this${files > 1 ? ` in ${files} files` : ''}`;
}

function kindOf({ code, message }: Diagnostic): string {
  return code ?? formOf(message);
}

function formOf(message: string): string {
  return stable(message.replace(/[‘'"`][^’'"`]{0,200}[’'"`]/g, '_'));
}
