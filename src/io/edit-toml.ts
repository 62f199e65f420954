import { parse as parseToPatch, patch } from '@decimalturn/toml-patch';
import stableJson from 'fast-json-stable-stringify';
import { parse, stringify, TomlError } from 'smol-toml';
import { isObject, type Json } from '../core/json.js';
import { lineEndOf, type KeyPath } from './edit-json.js';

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
  const eol = lineEndOf(text);
  const sectionOf = (held: unknown): string => `${stringify(assign({}, path, held)).trim()}\n`.replaceAll('\n', eol);
  // A section of its own at the end reads best, and comes out again without a trace. Patching serves for the rest.
  const attempts = [
    () =>
      value === undefined
        ? cut(text, sectionOf(valueAt(parseToml(text), path)), eol)
        : (text && text + eol) + sectionOf(value),
    () => patch(text, assign(parseToPatch(text) as Json, path, value), { inlineTableStart: 2 }),
  ];
  for (const attempt of attempts) {
    try {
      const edited = attempt();
      if (fingerprint(parseToml(edited)) === wanted) return edited;
    } catch {
      continue;
    }
  }
  throw new Error(`${path.join('.')} cannot be edited without changing other settings`);
}

export function valueAt(root: unknown, path: KeyPath): unknown {
  return path.reduce(
    (held, key) => (typeof held === 'object' && held !== null ? (held as Json)[key] : undefined),
    root,
  );
}

function cut(text: string, section: string, eol: string): string {
  return text.startsWith(section) ? text.slice(section.length).replace(/^\r?\n/, '') : text.replace(eol + section, '');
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
