import { isUndecided, RANK, type Line, type OutputLines, type Rule } from './output-lines.js';
import { hasLocation, isDecoration, isError, isFrame } from './signals.js';

const DIFF = /^\s*(?:E +)?[-+] ?\s*\S|^\s*(?:Expected|Received|expected|actual|left|right)\b/;

/** The rules of a test runner. `source` adds one for the boilerplate in its reports. */
export function reportRules(tool: string, source = true): Rule[] {
  return [
    ...(source ? [{ key: `${tool}.source` }] : []),
    { key: `${tool}.passed` },
    { key: `${tool}.report`, limit: 30 },
    { key: `${tool}.same` },
  ];
}

/** Keeps what a test runner says about each failure, once for each distinct cause. */
export class Reports {
  private readonly causes = new Set<string>();

  constructor(
    private readonly output: OutputLines,
    private readonly tool: string,
  ) {}

  /** `body` is the report without its title. It is cut if its lines from `from` on repeat an earlier report. */
  add(body: Line[], from?: Line): void {
    const { output, tool } = this;
    for (const line of body) if (isDecoration(line.head)) output.cut(line, 'general.blank');
    const lines = body.filter(isUndecided);
    const cause = lines
      .filter(({ index }) => index >= (from?.index ?? 0))
      .map((line) => line.head)
      .join('\n');
    if (this.causes.has(cause)) return output.cut(lines, `${tool}.same`);
    this.causes.add(cause);

    const first = lines.find((line) => isError(line.head) && !isFrame(line.head)) ?? lines[0];
    if (first) output.keep(first, this.causes.size <= 20 ? RANK.error : RANK.context);
    const limit = output.limit(`${tool}.report`);
    const locations = lines.filter(({ head }) => hasLocation(head));
    const errorsAndChanges = lines.filter(({ head }) => DIFF.test(head) || isError(head));
    const ordered = [
      ...new Set([...lines.slice(0, 3), ...locations.slice(0, 3), ...locations.slice(-2), ...errorsAndChanges]),
    ];
    // In a long diff, only the unchanged lines next to a change are shown.
    const changed = new Set(lines.filter(({ head }) => DIFF.test(head)).map(({ index }) => index));
    const isBeside = ({ index }: Line): boolean => [-3, -2, -1, 1, 2].some((offset) => changed.has(index - offset));
    const others = lines.length > limit && changed.size > 0 ? lines.filter(isBeside) : lines;
    const chosen = [...new Set([...ordered, ...others])].slice(0, limit);
    // Where many tests fail, the first reports stay whole and the later ones shrink.
    const demotion = this.causes.size > 5 ? 1 : 0;
    for (const [at, line] of chosen.entries())
      output.keep(line, (at < ordered.length ? RANK.context : RANK.unusual) - demotion);
    const rest = lines.filter(isUndecided);
    output.cut(rest, `${tool}.report`);
    const last = lines.findLast((line) => line.rank > 0);
    if (last && rest.length > 0) last.note = `+${rest.length} lines of this failure`;
  }
}
