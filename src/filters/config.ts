import { MemoryctlError, findNearest } from '../core/errors.js';
import { isObject, type Json } from '../core/json.js';
import { compile, type UserPattern } from './patterns.js';
import { RULES } from './rules.js';

export interface FilterConfig {
  /** By rule key or filter name: `false` turns it off, a number is its limit. */
  rules: Record<string, false | number>;
  keep: UserPattern[];
  drop: UserPattern[];
}

/** Checks the `filters` table of a config. `origin` names the file in errors. */
export function parseFilterConfig(value: unknown, origin: string): FilterConfig {
  const table = requireTable(value ?? {}, 'filters', origin);
  for (const key of Object.keys(table)) requireKnown(key, ['rules', 'keep', 'drop'], 'key in filters', origin);
  return {
    rules: parseRules(table.rules ?? {}, origin),
    keep: parsePatterns(table.keep ?? [], 'filters.keep', origin),
    drop: parsePatterns(table.drop ?? [], 'filters.drop', origin),
  };
}

function parseRules(value: unknown, origin: string): FilterConfig['rules'] {
  const keys = [...new Set(RULES.flatMap(({ key }) => [key, key.slice(0, key.indexOf('.'))]))];
  // TOML reads an unquoted `pytest.passed = false` as a table inside a table.
  const entries = Object.entries(requireTable(value, 'filters.rules', origin)).flatMap(([key, setting]) =>
    isTable(setting)
      ? Object.entries(setting).map(([inner, each]) => [`${key}.${inner}`, each] as const)
      : [[key, setting] as const],
  );
  const rules: FilterConfig['rules'] = {};
  for (const [key, setting] of entries) {
    requireKnown(key, keys, 'filter rule', origin);
    if (setting === false || (typeof setting === 'number' && Number.isInteger(setting) && setting >= 0))
      rules[key] = setting;
    else if (setting !== true)
      throw new MemoryctlError(
        `${origin}: rule "${key}" is ${describeValue(setting)}. Set it to false or a whole number.`,
      );
  }
  return rules;
}

function parsePatterns(value: unknown, name: string, origin: string): UserPattern[] {
  if (!Array.isArray(value))
    throw new MemoryctlError(`${origin}: ${name} is ${describeValue(value)}. Make it a list, as in [[${name}]].`);
  return value.map((entry: unknown) => {
    const table = typeof entry === 'string' ? { pattern: entry } : requireTable(entry, `an entry of ${name}`, origin);
    for (const key of Object.keys(table)) requireKnown(key, ['pattern', 'command'], `key in ${name}`, origin);
    const pattern = requirePattern(table.pattern, `a pattern of ${name}`, origin);
    if (table.command === undefined) return { pattern };
    return { pattern, command: requirePattern(table.command, `a command of ${name}`, origin) };
  });
}

function requirePattern(value: unknown, name: string, origin: string): string {
  if (typeof value !== 'string' || !value)
    throw new MemoryctlError(`${origin}: ${name} is ${describeValue(value)}. Give a regular expression as a string.`);
  try {
    compile(value);
  } catch (cause) {
    const advice = 'Use RE2 syntax, which has no lookaround or backreferences.';
    throw new MemoryctlError(`${origin}: ${name}, ${describeValue(value)}, is not a valid pattern. ${advice}`, {
      cause,
    });
  }
  return value;
}

function requireKnown(key: string, choices: string[], what: string, origin: string): void {
  if (choices.includes(key)) return;
  const close = findNearest(key, choices, (choice) => [choice]);
  throw new MemoryctlError(`${origin}: unknown ${what} "${key}". Nearest: ${close.join(', ')}.`);
}

function requireTable(value: unknown, name: string, origin: string): Json {
  if (isTable(value)) return value;
  throw new MemoryctlError(`${origin}: ${name} is ${describeValue(value)}. Make it a table.`);
}

function isTable(value: unknown): value is Json {
  return isObject(value) && !(value instanceof Date);
}

function describeValue(value: unknown): string {
  return value === undefined ? 'missing' : typeof value === 'bigint' ? `${value}` : JSON.stringify(value);
}
