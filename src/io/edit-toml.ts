import { parse as parseToPatch, patch } from '@decimalturn/toml-patch';
import stableJson from 'fast-json-stable-stringify';
import { parse, stringify, TomlError } from 'smol-toml';
import { ignoreErrors } from '../core/errors.js';
import { isObject, type Json } from '../core/json.js';
import { detectLineEnding, type KeyPath } from './edit-json.js';

const HEADER = /^\s*\[/;

export function parseToml(text: string): Json {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    // Its message quotes the lines around the fault, which may hold a key.
    if (!(error instanceof TomlError)) throw error;
    throw new Error(`${error.message.split('\n')[0]?.replace(/^Invalid TOML document: /, '')} on line ${error.line}`);
  }
}

/** Sets the value at `path`, or removes it if `value` is undefined. Comments and the layout of the rest stay. */
export function editToml(text: string, path: KeyPath, value: unknown): string {
  const wanted = fingerprint(assign(parseToml(text), path, value));
  const edited = rewrite(text, path, value);
  if (fingerprint(parseToml(edited)) === wanted && countComments(edited) === countComments(text)) return edited;
  throw new Error(`${path.join('.')} cannot be edited without changing other settings`);
}

/**
 * Changes values with the library's `patch`, but adds and removes keys by editing lines: `patch` deletes the comments
 * next to a removed key, and leaves a header or a blank line behind when it removes a key that it added.
 */
function rewrite(text: string, path: KeyPath, value: unknown): string {
  const current = valueAt(parseToml(text), path);
  if (isObject(current) && isObject(value)) {
    const changed = Object.keys({ ...current, ...value }).filter(
      (key) => fingerprint({ key: current[key] }) !== fingerprint({ key: value[key] }),
    );
    return changed.reduce((rest, key) => rewrite(rest, [...path, key], value[key]), text);
  }
  if (value === undefined || current === undefined) {
    const edited = value === undefined ? removeKey(text, path) : addKey(text, path, value);
    if (edited !== text) return edited;
  }
  return patch(text, assign(parseToPatch(text) as Json, path, value), { inlineTableStart: 2 });
}

/** Adds a section at the end, or a line below its table's header. Unchanged if that table is written inline. */
function addKey(text: string, path: KeyPath, value: unknown): string {
  const [table, key, eol] = [path.slice(0, -1), path.at(-1) ?? '', detectLineEnding(text)];
  const statements = splitStatements(text);
  const headers = statements.map((each) => (HEADER.test(each) ? valueAt(parseToml(each), table) : undefined));
  if (valueAt(parseToml(text), table) === undefined || (isObject(value) && headers.some(isObject)))
    return (text && text + eol) + `${stringify(assign({}, path, value)).trim()}\n`.replaceAll('\n', eol);
  const index = headers.findIndex((each) => isObject(each) && Object.keys(each).length === 0);
  if (index < 0 || !statements[index]?.endsWith('\n')) return text;
  return statements.toSpliced(index + 1, 0, stringify({ [key]: value }).trim() + eol).join('');
}

export function valueAt(root: unknown, path: KeyPath): unknown {
  return path.reduce(
    (current, key) => (typeof current === 'object' && current !== null ? (current as Json)[key] : undefined),
    root,
  );
}

/** Removes the headers and keys at or below `path`, and one blank line before or after each removed header. */
function removeKey(text: string, path: KeyPath): string {
  const isBelow = (toml: string): boolean => valueAt(parseToml(toml), path) !== undefined;
  const kept: string[] = [];
  let [header, skipsNextBlank] = ['', false];
  for (const statement of splitStatements(text)) {
    const isHeader = HEADER.test(statement);
    const key = /^(?:"(?:\\.|[^"])*"|'[^']*'|[^"'#=])+=/.exec(statement)?.[0];
    if (isHeader) header = statement;
    if (isHeader && isBelow(header)) {
      skipsNextBlank = kept.at(-1)?.trim() !== '';
      if (!skipsNextBlank) kept.pop();
    } else if (isHeader || !key || !isBelow(`${header}${key} 0`)) {
      if (statement.trim() || !skipsNextBlank) kept.push(statement);
      skipsNextBlank = false;
    }
  }
  return skipsNextBlank ? kept.join('').replace(/\r?\n$/, '') : kept.join('');
}

/** Splits the text into lines with their line endings. A multi-line list or string stays in one piece. */
function splitStatements(text: string): string[] {
  const statements: string[] = [];
  let open = '';
  for (const line of text.split(/(?<=\n)/)) {
    open += line;
    if (!ignoreErrors(() => parseToml(open))) continue;
    statements.push(open);
    open = '';
  }
  return statements;
}

function countComments(text: string): number {
  return text.match(/^[ \t]*#/gm)?.length ?? 0;
}

function assign(root: Json, path: KeyPath, value: unknown): Json {
  let parent = root;
  for (const [index, key] of path.slice(0, -1).entries()) {
    parent[key] ??= typeof path[index + 1] === 'number' ? [] : {};
    parent = parent[key] as Json;
  }
  const key = path.at(-1) ?? '';
  if (value !== undefined) parent[key] = value;
  else if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else delete parent[key];
  return root;
}

/** A canonical form for comparing settings. Empty tables are ignored, since TOML may leave outer tables implicit. */
function fingerprint(settings: Json): string {
  const plain = (value: unknown): unknown => {
    if (typeof value === 'bigint' || value instanceof Date) return String(value);
    if (Array.isArray(value)) return value.map(plain);
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, each]) => [key, plain(each)] as const);
    return entries.some(([, each]) => each !== undefined) ? Object.fromEntries(entries) : undefined;
  };
  return stableJson(plain(settings) ?? {});
}
