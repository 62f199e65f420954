import { getSystemErrorMap } from 'node:util';
import type { CommandRecord } from '../../core/records.js';

/**
 * Document expansion. A small embedding model knows prose but few error codes: it does not link "database is down" to
 * `ECONNREFUSED :5432`. These tables put common codes into plain words, which are used only for the vectors.
 */
const PORTS: Record<string, string | undefined> = {
  1433: 'SQL Server database',
  3306: 'MySQL database',
  5432: 'PostgreSQL database',
  5672: 'RabbitMQ message queue',
  6379: 'Redis cache',
  9092: 'Kafka broker',
  9200: 'Elasticsearch',
  11211: 'memcached cache',
  27017: 'MongoDB database',
};
const EXIT_CODES: Record<number, string | undefined> = {
  124: 'timed out',
  126: 'not executable',
  127: 'command not found',
  130: 'interrupted',
  137: 'killed, out of memory',
  139: 'crashed with a segmentation fault',
};
const LANGUAGES: [RegExp, string][] = [
  [/\b(?:pytest|python3?|pip|mypy|ruff|tox|uv)\b/, 'Python'],
  [/\b(?:cargo|rustc)\b/, 'Rust'],
  [/\b(?:go|golangci-lint) /, 'Go'],
  [/\b(?:javac?|mvnw?|gradlew?)\b/, 'Java'],
  [/\btsc\b/, 'TypeScript'],
  [/\b(?:node|npm|pnpm|yarn|jest|vitest|mocha|eslint)\b/, 'JavaScript'],
  [/\b(?:gcc|clang|cmake)\b|\bg\+\+/, 'C C++'],
];
const ACTIVITIES: [RegExp, string][] = [
  [/\b(?:tests?|pytest|unittest|jest|vitest|mocha|rspec|ctest)\b/, 'test suite'],
  [/\b(?:lint|eslint|ruff|clippy|vet|flake8)\b/, 'linter'],
  [/\b(?:mypy|pyright|typecheck)\b/, 'type checker'],
  [/\b(?:build|tsc|javac|make|gcc|clang)\b|\bg\+\+/, 'compiler build'],
  [/\binstall\b/, 'installing dependencies'],
];
const BOILERPLATE = new Set(
  `and app assert bin call com debug def dev error errors example expected fail failed false file for found from help home
   info int internal java last lib line main modules more most node none not note null org packages pass passed python
   received recent return run running see self site src std string test tests that the this true use usr warning warnings
   with`.split(/\s+/),
);

/** What kind of command this was and how it ended: `Rust test suite failed`. */
export function describeOutcome({ command, exitCode }: CommandRecord, failed: boolean): string {
  const named = [LANGUAGES, ACTIVITIES].map((table) => table.find(([pattern]) => pattern.test(command))?.[1]);
  return [...named, failed ? 'failed' : exitCode === 0 ? 'passed' : ''].filter(Boolean).join(' ');
}

/** The system errors, service ports and exit code of a failure in plain words; empty if it has none. */
export function describeCodes({ exitCode }: CommandRecord, excerpt: string): string {
  const errors = new Map(getSystemErrorMap().values()).set('ENOTFOUND', 'host not found');
  const words = [
    ...(excerpt.match(/\bE[A-Z_]{3,}\b/g) ?? []).map((code) => errors.get(code)),
    ...(excerpt.match(/\bconnection (?:refused|reset|timed out)\b/gi) ?? []),
    ...(excerpt.match(/(?<=(?:localhost|[\d\]\s]):|\bport )\d{4,5}\b/g) ?? []).map((port) => PORTS[port]),
    EXIT_CODES[exitCode ?? 0],
  ];
  return [...new Set(words.filter(Boolean))].join(', ');
}

/** The distinct words of tool output, with names split up and numbers, punctuation and repeats left out. */
export function plainWords(text: string, limit: number): string {
  return [...new Set(splitPlainWords(text))].slice(0, limit).join(' ');
}

/** The words that tool output repeats most, other than those that all tools print. */
export function topicWords(text: string, limit: number): string {
  const counts = new Map<string, number>();
  for (const word of splitPlainWords(text)) if (!BOILERPLATE.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, limit)
    .map(([word]) => word)
    .join(' ');
}

function splitPlainWords(text: string): string[] {
  const spaced = text.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  return spaced.match(/(?<![\p{L}\d])\p{L}{3,24}(?![\p{L}\d])/gu) ?? [];
}
