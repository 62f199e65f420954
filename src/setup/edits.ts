import stableJson from 'fast-json-stable-stringify';
import { MemoryctlError } from '../core/errors.js';
import { isObject, obj, type Json } from '../core/json.js';
import type { Setting } from '../hosts/setup.js';
import type { SettingsFile } from '../io/settings-file.js';
import { SKILL_MARK } from './skill.js';

type Item = Extract<Setting, { kind: 'item' }>;

/** Undefined unless the user had this before the first setup. For what was empty, how it was written. */
export type WasThere = (path: string[]) => string | undefined;

/** What the file now holds of ours for this setting, in any version. */
export function installed(file: SettingsFile, setting: Setting): unknown {
  if (setting.kind === 'file') return file.text?.includes(SKILL_MARK) ? file.text : undefined;
  if (setting.kind === 'entry') return file.get(setting.path);
  return itemsIn(file, setting).find(({ ours }) => ours)?.item;
}

export function install(file: SettingsFile, setting: Setting): void {
  if (setting.kind === 'file') {
    if (file.text !== undefined && installed(file, setting) === undefined)
      throw new MemoryctlError(`${file.file} was not written by memoryctl, and is in the way.`);
    file.text = setting.text;
    return;
  }
  checkShape(file, setting.path, setting.kind === 'item');
  if (setting.kind === 'entry') {
    const held = file.get(setting.path);
    const value = overlaid(obj(held), setting.value);
    if (!same(held, value)) file.set(setting.path, value);
    return;
  }
  // An item is replaced where it stands, since Codex trusts a hook by its place in the list.
  const items = itemsIn(file, setting);
  const own = items.find(({ theirs }) => theirs === undefined);
  if (own && !same(own.item, setting.value)) file.set([...setting.path, own.index], setting.value);
  takeOut(file, setting, own?.index);
  if (own) return;
  if (file.get(setting.path) === undefined) file.set(setting.path, [setting.value]);
  else file.set([...setting.path, itemsIn(file, setting).length], setting.value);
}

/** Also removes what is left empty, except where the user had it so. */
export function remove(file: SettingsFile, setting: Setting, wasThere: WasThere): void {
  if (installed(file, setting) === undefined) return;
  if (setting.kind === 'file') return void (file.text = undefined);
  const { path } = setting;
  if (wasThere([...path, JSON.stringify(setting.value)]) !== undefined) return;
  const isLast = setting.kind === 'entry' || itemsIn(file, setting).every(({ theirs }) => theirs === undefined);
  if (setting.kind === 'item' && !(isLast && wasThere(path) === undefined)) takeOut(file, setting);
  else file.set(path, undefined);
  for (let depth = path.length; depth >= 0; depth--) {
    const outer = path.slice(0, depth);
    const written = wasThere(outer);
    if (written !== undefined) file.restoreEmptyText(outer, written);
    else if (depth > 0 && isEmpty(file.get(outer))) file.set(outer, undefined);
    else if (depth === 0 && /^\s*(?:\{\s*\})?\s*$/.test(file.text ?? '')) file.text = undefined;
  }
}

/** What `remove` would take for ours, in a file that we have not touched yet: empty containers, and the very item. */
export function lookalikes(file: SettingsFile, setting: Setting): string[][] {
  if (setting.kind === 'file' || file.text === undefined) return [];
  const { path } = setting;
  const outer = [...path.keys(), path.length].map((depth) => path.slice(0, depth));
  const isPlain = typeof setting.value === 'string' && installed(file, setting) !== undefined;
  return [
    ...outer.filter((each) => isEmpty(file.get(each))),
    ...(isPlain ? [[...path, JSON.stringify(setting.value)]] : []),
  ];
}

function itemsIn(
  file: SettingsFile,
  setting: Item,
): { index: number; item: unknown; theirs: unknown; ours: boolean }[] {
  const list = file.get(setting.path);
  return (Array.isArray(list) ? list : []).map((item: unknown, index) => {
    const theirs = setting.theirs ? setting.theirs(item) : same(item, setting.value) ? undefined : item;
    return { index, item, theirs, ours: theirs !== item };
  });
}

function takeOut(file: SettingsFile, setting: Item, except?: number): void {
  for (const { index, theirs, ours } of itemsIn(file, setting).reverse())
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

function overlaid(held: Json, ours: Json): Json {
  const entries = Object.entries({ ...held, ...ours }).flatMap(([key, value]) => {
    const merged = isObject(ours[key]) ? overlaid(obj(held[key]), ours[key]) : value;
    return merged === undefined || (isEmpty(merged) && held[key] === undefined) ? [] : [[key, merged] as const];
  });
  return Object.fromEntries(entries);
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

function same(a: unknown, b: unknown): boolean {
  return stableJson(a) === stableJson(b);
}
