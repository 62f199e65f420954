import { isObject, strings, tryParse, type Json } from '../../core/json.js';
import { oneLine } from '../../core/tokens.js';
import { RANK, type Line, type OutputLines, type Tool } from '../output-lines.js';

/** A failed test, as the report has it. */
interface Failure {
  name: string;
  messages: string[];
}

const RUNS_TESTS = /\b(?:test|jest|vitest|mocha|rspec|pytest)\b.*json/;
const NAME_KEYS = ['fullName', 'fullTitle', 'full_description', 'nodeid', 'Test', 'title', 'name'];
const STATUS_KEYS = ['status', 'state', 'outcome', 'result', 'Action'];
const FAILED = /^(?:fail(?:ed|ure)?|error|timedOut|unexpected)$/i;
const MESSAGE_KEYS = new Set(['message', 'failureMessages', 'longrepr']);
const MESSAGE_BYTES = 300;
const MAX_DEPTH = 40;

/**
 * Test reports in JSON, as Jest, Vitest, Playwright, Mocha, RSpec, pytest and `go test -json` write them. A test's name
 * and its status are on different lines, or the whole report is one line, so the failures are given as notes.
 */
export const jsonReport: Tool = {
  name: 'json-report',
  rules: [{ key: 'json-report.failed', limit: 20 }, { key: 'json-report.rest' }],
  applies: (output) => (!!output.run.exitCode || output.ran(RUNS_TESTS)) && output.shows(/^[[{]/m),
  read(output) {
    const { lines, values } = parseReport(output);
    const failures = values.flatMap((value) => findFailures(value, undefined, 0));
    const byName = new Map<string, string | undefined>();
    for (const { name, messages } of failures) byName.set(name, byName.get(name) ?? messages[0]);
    if (byName.size === 0) return;
    const limit = output.limit('json-report.failed');
    for (const name of byName.keys()) output.failures.add(name);
    for (const [name, message] of [...byName].slice(0, limit))
      output.notes.push(`failed: ${oneLine(name, 200)}${message ? `: ${oneLine(message, MESSAGE_BYTES)}` : ''}`);
    if (byName.size > limit) output.notes.push(`+${byName.size - limit} more failed`);
    // A stream of events has its messages in lines of their own, which the general filter finds.
    if (values.length > 1) return;
    output.keep(lines.slice(0, 1), RANK.error);
    output.cut(lines, 'json-report.rest');
  },
};

/** One document, which may have a runner's lines around it, or else one value a line. */
function parseReport(output: OutputLines): { lines: Line[]; values: unknown[] } {
  const first = output.lines.findIndex(({ text }) => /^(?:\{|\[\s*(?:\{|$))/.test(text));
  const last = output.lines.findLastIndex(({ text }) => /^[[\]{}]/.test(text) && /[\]}]\s*$/.test(text.slice(-10)));
  const lines = first < 0 ? [] : output.lines.slice(first, last + 1);
  const whole = tryParse(lines.map(({ text }) => text).join('\n'));
  if (whole !== undefined) return { lines, values: [whole] };
  const objects = lines.filter(({ text }) => text.startsWith('{"'));
  return { lines: objects, values: objects.map(({ text }) => tryParse(text)) };
}

/** The innermost failures under a value. A result without a name of its own takes that of the test around it. */
function findFailures(value: unknown, parentName: string | undefined, depth: number): Failure[] {
  if (depth > MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((each) => findFailures(each, parentName, depth + 1));
  if (!isObject(value)) return [];
  const known = strings(NAME_KEYS.map((key) => value[key])).find(Boolean) ?? parentName;
  const inner = Object.values(value).flatMap((each) => findFailures(each, known, depth + 1));
  if (inner.length > 0 || known === undefined || !hasFailed(value)) return inner;
  return [{ name: known, messages: findMessages(value, depth) }];
}

function hasFailed(result: Json): boolean {
  const statuses = strings(STATUS_KEYS.map((key) => result[key]));
  // Mocha gives no status, only the error.
  return statuses.some((status) => FAILED.test(status)) || (isObject(result.err) && 'message' in result.err);
}

function findMessages(value: unknown, depth: number): string[] {
  if (depth > MAX_DEPTH || typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]: [string, unknown]) => {
    const texts = MESSAGE_KEYS.has(key) ? strings([inner].flat()).filter(Boolean) : [];
    return texts.length > 0 ? texts : findMessages(inner, depth + 1);
  });
}
