import { parse as parseToPatch, patch } from '@decimalturn/toml-patch';
import stableJson from 'fast-json-stable-stringify';
import { parse, stringify, TomlError } from 'smol-toml';
import { isObject, type Json } from '../core/json.js';
import { lineEndOf, type KeyPath } from './edit-json.js';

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
  if (fingerprint(parseToml(edited)) === wanted && commentsIn(edited) === commentsIn(text)) return edited;
  throw new Error(`${path.join('.')} cannot be edited without changing other settings`);
}

/**
 * The library's patch changes values. It would take the comments next to a key that it removes, and leave a header
 * or a blank line behind one that it had added, so keys on lines of their own are added and removed here.
 */
function rewrite(text: string, path: KeyPath, value: unknown): string {
  const held = valueAt(parseToml(text), path);
  if (isObject(held) && isObject(value)) {
    const changed = Object.keys({ ...held, ...value }).filter(
      (key) => fingerprint({ key: held[key] }) !== fingerprint({ key: value[key] }),
    );
    return changed.reduce((rest, key) => rewrite(rest, [...path, key], value[key]), text);
  }
  if (value === undefined || held === undefined) {
    const edited = value === undefined ? without(text, path) : withNewKey(text, path, value);
    if (edited !== text) return edited;
  }
  return patch(text, assign(parseToPatch(text) as Json, path, value), { inlineTableStart: 2 });
}

/** Adds a section at the end, or a line below its table's header. Unchanged if that table is written inline. */
function withNewKey(text: string, path: KeyPath, value: unknown): string {
  const [table, key, eol] = [path.slice(0, -1), path.at(-1) ?? '', lineEndOf(text)];
  const statements = statementsOf(text);
  const headers = statements.map((each) => (HEADER.test(each) ? valueAt(parseToml(each), table) : undefined));
  if (valueAt(parseToml(text), table) === undefined || (isObject(value) && headers.some(isObject)))
    return (text && text + eol) + `${stringify(assign({}, path, value)).trim()}\n`.replaceAll('\n', eol);
  const index = headers.findIndex((each) => isObject(each) && Object.keys(each).length === 0);
  if (index < 0 || !statements[index]?.endsWith('\n')) return text;
  return statements.toSpliced(index + 1, 0, stringify({ [key]: value }).trim() + eol).join('');
}

export function valueAt(root: unknown, path: KeyPath): unknown {
  return path.reduce(
    (held, key) => (typeof held === 'object' && held !== null ? (held as Json)[key] : undefined),
    root,
  );
}

/** Drops the headers and the keys at or below `path`. A header takes one blank line with it, before it or else after. */
function without(text: string, path: KeyPath): string {
  const isBelow = (toml: string): boolean => valueAt(parseToml(toml), path) !== undefined;
  const kept: string[] = [];
  let [header, owesBlank] = ['', false];
  for (const statement of statementsOf(text)) {
    const isHeader = HEADER.test(statement);
    const key = /^(?:"(?:\\.|[^"])*"|'[^']*'|[^"'#=])+=/.exec(statement)?.[0];
    if (isHeader) header = statement;
    if (isHeader && isBelow(header)) {
      owesBlank = kept.at(-1)?.trim() !== '';
      if (!owesBlank) kept.pop();
    } else if (isHeader || !key || !isBelow(`${header}${key} 0`)) {
      if (statement.trim() || !owesBlank) kept.push(statement);
      owesBlank = false;
    }
  }
  return owesBlank ? kept.join('').replace(/\r?\n$/, '') : kept.join('');
}

/** Its lines, with their ends. Those of one list or string stay together. */
function statementsOf(text: string): string[] {
  const statements: string[] = [];
  let open = '';
  for (const line of text.split(/(?<=\n)/)) {
    try {
      parse((open += line), { integersAsBigInt: 'asNeeded' });
    } catch {
      continue;
    }
    statements.push(open);
    open = '';
  }
  return statements;
}

function commentsIn(text: string): number {
  return text.match(/^[ \t]*#/gm)?.length ?? 0;
}

function assign(root: Json, path: KeyPath, value: unknown): Json {
  let parent = root;
  for (const [index, key] of path.slice(0, -1).entries())
    parent = (parent[key] ??= typeof path[index + 1] === 'number' ? [] : {}) as Json;
  const key = path.at(-1) ?? '';
  if (value !== undefined) parent[key] = value;
  else if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else delete parent[key];
  return root;
}

/** Equal for equal settings. An empty table is none, since TOML leaves the outer ones unwritten. */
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
