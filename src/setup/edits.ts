import stableJson from 'fast-json-stable-stringify';
import { MemoryctlError } from '../core/errors.js';
import { isObject, obj, type Json } from '../core/json.js';
import { FILE_MARK, LINE_MARK, type Setting } from '../hosts/setup.js';
import type { SettingsFile } from '../io/settings-file.js';

type Item = Extract<Setting, { kind: 'item' }>;
/** `theirs` is what remains of the item without memoryctl's part. `ours` is true if it has such a part. */
type ListItem = { index: number; item: unknown; theirs: unknown; ours: boolean };

/** Looks up a path in the settings from before the first setup. For an empty container, it returns its text. */
export type WasThere = (path: string[]) => string | undefined;

/** memoryctl's current value for this setting in the file, whichever version wrote it. */
export function installed(file: SettingsFile, setting: Setting): unknown {
  if (setting.kind === 'file') return file.text?.includes(FILE_MARK) ? file.text : undefined;
  if (setting.kind === 'line') return listLines(file).find(isOurLine)?.trimEnd();
  if (setting.kind === 'entry') return file.get(setting.path);
  return listItems(file, setting).find(({ ours }) => ours)?.item;
}

export function install(file: SettingsFile, setting: Setting): void {
  if (setting.kind === 'file') {
    if (file.text !== undefined && installed(file, setting) === undefined)
      throw new MemoryctlError(`${file.file} was not written by memoryctl, and is in the way.`);
    file.text = setting.text;
    return;
  }
  if (setting.kind === 'line') {
    if (installed(file, setting) !== setting.text) file.text = `${setting.text}\n${withoutOurLine(file)}`;
    return;
  }
  checkShape(file, setting.path, setting.kind === 'item');
  if (setting.kind === 'entry') {
    const current = file.get(setting.path);
    const value = mergeObjects(obj(current), setting.value);
    if (!isEqual(current, value)) file.set(setting.path, value);
    return;
  }
  // An item is replaced where it stands, since Codex trusts a hook by its place in the list.
  const items = listItems(file, setting);
  const own = items.find(({ theirs }) => theirs === undefined);
  if (own && !isEqual(own.item, setting.value)) file.set([...setting.path, own.index], setting.value);
  removeOurItems(file, setting, own?.index);
  if (own) return;
  if (file.get(setting.path) === undefined) file.set(setting.path, [setting.value]);
  else file.set([...setting.path, listItems(file, setting).length], setting.value);
}

/** Also removes containers that become empty, unless the user had them empty before. */
export function remove(file: SettingsFile, setting: Setting, wasThere: WasThere): void {
  if (installed(file, setting) === undefined) return;
  if (setting.kind === 'file') {
    file.text = undefined;
    return;
  }
  if (setting.kind === 'line') {
    file.text = withoutOurLine(file) || (wasThere([]) === undefined ? undefined : '');
    return;
  }
  const { path } = setting;
  if (wasThere([...path, JSON.stringify(setting.value)]) !== undefined) return;
  const isLast = setting.kind === 'entry' || listItems(file, setting).every(({ theirs }) => theirs === undefined);
  if (setting.kind === 'item' && !(isLast && wasThere(path) === undefined)) removeOurItems(file, setting);
  else file.set(path, undefined);
  for (let depth = path.length; depth >= 0; depth--) {
    const outer = path.slice(0, depth);
    const written = wasThere(outer);
    if (written !== undefined) file.restoreEmptyText(outer, written);
    else if (depth > 0 && isEmpty(file.get(outer))) file.set(outer, undefined);
    else if (depth === 0 && /^\s*(?:\{\s*\})?\s*$/.test(file.text ?? '')) file.text = undefined;
  }
}

/** The paths in a file not yet set up that `remove` would wrongly delete: empty containers, and items equal to ours. */
export function listPreexisting(file: SettingsFile, setting: Setting): string[][] {
  if (setting.kind === 'file' || file.text === undefined) return [];
  if (setting.kind === 'line') return file.text === '' ? [[]] : [];
  const { path } = setting;
  const outer = [...path.keys(), path.length].map((depth) => path.slice(0, depth));
  const isPlain = typeof setting.value === 'string' && installed(file, setting) !== undefined;
  return [
    ...outer.filter((each) => isEmpty(file.get(each))),
    ...(isPlain ? [[...path, JSON.stringify(setting.value)]] : []),
  ];
}

/** Each with its line break. */
function listLines({ text = '' }: SettingsFile): string[] {
  return text.split(/(?<=\n)/);
}

function isOurLine(line: string): boolean {
  return line.includes(LINE_MARK);
}

function withoutOurLine(file: SettingsFile): string {
  return listLines(file)
    .filter((line) => !isOurLine(line))
    .join('');
}

function listItems(file: SettingsFile, setting: Item): ListItem[] {
  const list = file.get(setting.path);
  return (Array.isArray(list) ? list : []).map((item: unknown, index) => {
    const theirs = setting.theirs ? setting.theirs(item) : isEqual(item, setting.value) ? undefined : item;
    return { index, item, theirs, ours: theirs !== item };
  });
}

function removeOurItems(file: SettingsFile, setting: Item, except?: number): void {
  for (const { index, theirs, ours } of listItems(file, setting).reverse())
    if (ours && index !== except) file.set([...setting.path, index], theirs);
}

function checkShape(file: SettingsFile, path: string[], endsInList: boolean): void {
  for (let depth = 1; depth <= path.length; depth++) {
    const value = file.get(path.slice(0, depth));
    const list = endsInList && depth === path.length;
    if (value !== undefined && !(list ? Array.isArray(value) : isObject(value)))
      throw new MemoryctlError(
        `In ${file.file}, "${path.slice(0, depth).join('.')}" must be ${list ? 'a list' : 'an object'}.`,
      );
  }
}

function mergeObjects(current: Json, ours: Json): Json {
  const entries = Object.entries({ ...current, ...ours }).flatMap(([key, value]) => {
    const merged = isObject(ours[key]) ? mergeObjects(obj(current[key]), ours[key]) : value;
    return merged === undefined || (isEmpty(merged) && current[key] === undefined) ? [] : [[key, merged] as const];
  });
  return Object.fromEntries(entries);
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

function isEqual(a: unknown, b: unknown): boolean {
  return stableJson(a) === stableJson(b);
}
