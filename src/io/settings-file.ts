import fs from 'node:fs';
import path from 'node:path';
import { errorCode, MemoryctlError, errorMessage } from '../core/errors.js';
import type { Json } from '../core/json.js';
import { editJson, parseJson, readEmptyText, restoreEmptyText, type KeyPath } from './edit-json.js';
import { editToml, parseToml, valueAt } from './edit-toml.js';
import { realPath, writeVerified } from './files.js';

const BOM = '\uFEFF';

/** Another program's file, edited in memory until it is saved. TOML if its name says so, else JSON with comments. */
export class SettingsFile {
  /** The text as it was read, without the BOM. Undefined if the file does not exist. */
  readonly before: string | undefined;
  text: string | undefined;
  readonly #original: string | undefined;
  #parsed?: { text: string; value: Json };

  constructor(readonly file: string) {
    this.#original = this.#read();
    this.before = this.#original?.replace(/^\uFEFF/, '');
    this.text = this.before;
  }

  get changed(): boolean {
    return this.text !== this.before;
  }

  get(keys: KeyPath): unknown {
    return valueAt(this.parse(), keys);
  }

  parse(): Json {
    const text = this.text ?? '';
    const parse = this.#isToml ? parseToml : parseJson;
    if (this.#parsed?.text !== text)
      this.#parsed = { text, value: this.#withFileError('does not parse', () => parse(text)) };
    return this.#parsed.value;
  }

  /** Undefined removes the value. */
  set(keys: KeyPath, value: unknown): void {
    const edit = this.#isToml ? editToml : editJson;
    this.text = this.#withFileError('cannot be edited', () => edit(this.text ?? '', keys, value));
  }

  /** The exact text of an empty object or list in a JSON file, whose white space is lost when it is edited. */
  readEmptyText(keys: KeyPath): string | undefined {
    return this.#isToml ? undefined : readEmptyText(this.text ?? '', keys);
  }

  restoreEmptyText(keys: KeyPath, written: string): void {
    if (!this.#isToml && this.text !== undefined) this.text = restoreEmptyText(this.text, keys, written);
  }

  /** Throws if the file is read-only, or if another program has written it since it was read. */
  checkSavable(): void {
    if (this.#read() !== this.#original)
      throw new MemoryctlError(`${this.file} changed while it was being edited. Run the command again.`);
    const target = resolveLinks(this.file);
    let folder = path.dirname(target);
    while (!fs.existsSync(folder)) folder = path.dirname(folder);
    for (const each of [target, folder].filter(fs.existsSync))
      this.#withFileError('cannot be written', () => fs.accessSync(each, fs.constants.W_OK));
  }

  /** Writes through a symbolic link, as dotfiles often are, and keeps the file's mode. */
  save(): void {
    const target = resolveLinks(this.file);
    const isLink = fs.lstatSync(this.file, { throwIfNoEntry: false })?.isSymbolicLink();
    if (this.text === undefined && !isLink) return fs.rmSync(target, { force: true });
    const mode = fs.statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600;
    const text = this.text ?? (this.file.endsWith('.json') ? '{}\n' : '');
    writeVerified(target, (this.#original?.startsWith(BOM) ? BOM : '') + text, (draft) => fs.chmodSync(draft, mode));
  }

  get #isToml(): boolean {
    return this.file.endsWith('.toml');
  }

  #read(): string | undefined {
    return this.#withFileError('cannot be read', () => {
      try {
        return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(this.file));
      } catch (error) {
        if (errorCode(error) === 'ENOENT') return undefined;
        throw error;
      }
    });
  }

  #withFileError<T>(problem: string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw new MemoryctlError(`${this.file} ${problem}: ${errorMessage(error)}.`);
    }
  }
}

/** Follows symbolic links, even to a target that does not exist yet. A link cycle has already failed the read. */
function resolveLinks(file: string): string {
  if (fs.existsSync(file) || !fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return realPath(file);
  return resolveLinks(path.resolve(realPath(path.dirname(file)), fs.readlinkSync(file)));
}
