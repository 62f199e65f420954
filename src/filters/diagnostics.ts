import { groupBy, RANK, type Line, type OutputLines, type Rule } from './output-lines.js';
import { isDecoration, normaliseMessage } from './signals.js';

/** One finding of a compiler or linter. */
export interface Diagnostic {
  severity: 'error' | 'warning';
  file: string;
  /** Its code or rule, if the tool gives one. */
  code: string | undefined;
  message: string;
  /** The lines with the message and the location. The "+N like this" note goes on the last one. */
  lines: Line[];
  /** Source excerpts, notes and hints. */
  detail: Line[];
}

/** A warning whose kind occurs at most this often is shown first, since it may be the cause of an error. */
const RARE = 3;
const DETAILED_ERRORS = 8;

/** The rules of a compiler or linter. `without` names a rule that the tool does not need. */
export function diagnosticRules(tool: string, without?: 'warnings' | 'detail'): Rule[] {
  return [
    { key: `${tool}.errors`, limit: 3 },
    { key: `${tool}.warnings`, limit: 8 },
    { key: `${tool}.detail`, limit: 8 },
  ].filter(({ key }) => key !== `${tool}.${without}`);
}

/** Keeps each distinct error, a few of each repeated one, and one warning of each kind. */
export function collapseDiagnostics(output: OutputLines, tool: string, diagnostics: Diagnostic[]): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const warnings = diagnostics.filter(({ severity }) => severity === 'warning');
  collapseErrors(output, tool, errors);
  collapseWarnings(output, tool, warnings, errors.length > 0);
  for (const { lines } of errors) output.cut(lines, `${tool}.errors`);
  for (const { detail } of errors) output.cut(detail, `${tool}.detail`);
  for (const { lines, detail } of warnings) output.cut([...lines, ...detail], `${tool}.warnings`);
}

function collapseErrors(output: OutputLines, tool: string, errors: Diagnostic[]): void {
  const limit = output.limit(`${tool}.errors`);
  let detailed = 0;
  for (const { file, code, message } of errors)
    output.failures.add(`${file ? `${file}: ` : ''}${code ? `${code} ` : ''}${message.slice(0, 200)}`);
  const kinds = [...groupBy(errors, classifyDiagnostic).values()];
  const frequentKinds = kinds.filter((kind) => kind.length > 4 * limit).length;
  for (const kind of kinds) {
    // Rare message templates go first, so that frequent ones do not use up the limit.
    const templates = [...groupBy(kind, ({ message }) => toTemplate(message)).values()].sort(
      (a, b) => a.length - b.length,
    );
    const messages = templates.flatMap((template) =>
      [...groupBy(template, ({ message }) => message).values()].slice(0, (template.length > 4 * limit ? 2 : 4) * limit),
    );
    // A kind with very many errors shows fewer locations of each message, to leave room for distinct messages.
    const isFrequent = kind.length > 4 * limit;
    const maxLocations =
      isFrequent && Math.max(messages.length, frequentKinds) > limit ? 1 : isFrequent ? limit : Infinity;
    const shown = messages.flatMap((same) => same.slice(0, maxLocations)).slice(0, 4 * limit);
    for (const [at, error] of shown.entries()) {
      const isNew = error.message !== shown[at - 1]?.message;
      output.keep(error.lines, isNew && at < limit ? RANK.error : RANK.context);
      if (!isNew || (isFrequent && at > 0) || detailed++ >= DETAILED_ERRORS * Math.max(1, limit / 3)) continue;
      const detail = error.detail.filter(({ head }) => !isDecoration(head) && !/^\s*\d+ \|$/.test(head));
      const distinct = [...groupBy(detail, ({ head }) => head).values()].flatMap((same) => same.slice(0, 1));
      output.keep(distinct.slice(0, output.limit(`${tool}.detail`)), RANK.unusual);
    }
    noteOmitted(kind, shown);
  }
  if (output.limit(`${tool}.detail`) === Infinity) for (const { detail } of errors) output.keep(detail, RANK.detail);
}

function collapseWarnings(output: OutputLines, tool: string, warnings: Diagnostic[], hasErrors: boolean): void {
  const limit = output.limit(`${tool}.warnings`);
  const kinds = [...groupBy(warnings, classifyDiagnostic).values()].sort((a, b) => a.length - b.length);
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
  for (const { lines, detail } of shown) output.keep(limit === Infinity ? [...lines, ...detail] : lines, RANK.detail);
  const isShown = (warning: Diagnostic): boolean => shown.has(warning);
  for (const kind of kinds) noteOmitted(kind, kind.filter(isShown));
}

function noteOmitted(kind: Diagnostic[], shown: Diagnostic[]): void {
  const last = shown.at(-1)?.lines.at(-1);
  const seen = new Set(shown);
  const rest = kind.filter((each) => !seen.has(each));
  const files = new Set(rest.map(({ file }) => file)).size;
  if (last && rest.length > 0) last.note = `+${rest.length} like this${files > 1 ? ` in ${files} files` : ''}`;
}

function classifyDiagnostic({ code, message }: Diagnostic): string {
  return code ?? toTemplate(message);
}

function toTemplate(message: string): string {
  return normaliseMessage(message.replace(/[‘'"`][^’'"`]{0,200}[’'"`]/g, '_'));
}
