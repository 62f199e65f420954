import fs from 'node:fs';
import path from 'node:path';
import { codeOf, MemoryctlError, messageOf } from '../core/errors.js';
import type { Json } from '../core/json.js';
import { editJson, hollowAt, parseJson, withHollow, type KeyPath } from './edit-json.js';
import { editToml, parseToml, valueAt } from './edit-toml.js';
import { realPath, writeVerified } from './files.js';

const BOM = '\uFEFF';

/** Another program's file, edited in memory until it is saved. TOML if its name says so, else JSON with comments. */
export class SettingsFile {
  /** Without the BOM. Undefined for a file that is not there. */
  readonly before: string | undefined;
  text: string | undefined;
  readonly #original: string | undefined;
  #parsed?: { text: string; value: Json };

  constructor(readonly file: string) {
    this.#original = this.#read();
    this.before = this.text = this.#original?.replace(/^\uFEFF/, '');
  }

  get changed(): boolean {
    return this.text !== this.before;
  }

  get(keys: KeyPath): unknown {
    return valueAt(this.parse(), keys);
  }

  parse(): Json {
    const text = this.text ?? '';
    if (this.#parsed?.text !== text)
      this.#parsed = {
        text,
        value: this.#naming('does not parse', () => (this.#isToml ? parseToml : parseJson)(text)),
      };
    return this.#parsed.value;
  }

  /** Undefined removes the value. */
  set(keys: KeyPath, value: unknown): void {
    this.text = this.#naming('cannot be edited', () =>
      (this.#isToml ? editToml : editJson)(this.text ?? '', keys, value),
    );
  }

  /** How an empty object or list is written in a JSON file. Filling and emptying it loses its blanks. */
  hollowAt(keys: KeyPath): string | undefined {
    return this.#isToml ? undefined : hollowAt(this.text ?? '', keys);
  }

  restoreHollow(keys: KeyPath, written: string): void {
    if (!this.#isToml && this.text !== undefined) this.text = withHollow(this.text, keys, written);
  }

  /** Fails if saving would: the file is read-only, or its owner has written it since it was read. */
  checkSavable(): void {
    if (this.#read() !== this.#original)
      throw new MemoryctlError(`${this.file} changed while it was being edited. Run the command again.`);
    let existing = endOfLinks(this.file);
    if (fs.existsSync(existing)) this.#naming('cannot be written', () => fs.accessSync(existing, fs.constants.W_OK));
    do existing = path.dirname(existing);
    while (!fs.existsSync(existing));
    this.#naming('cannot be written', () => fs.accessSync(existing, fs.constants.W_OK));
  }

  /** Writes through a symbolic link, as dotfiles often are, and keeps the file's mode. */
  save(): void {
    const target = endOfLinks(this.file);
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
    return this.#naming('cannot be read', () => {
      try {
        return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(this.file));
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return undefined;
        throw error;
      }
    });
  }

  #naming<T>(trouble: string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw new MemoryctlError(`${this.file} ${trouble}: ${messageOf(error)}.`);
    }
  }
}

/** Where a write lands, also through a link whose target is yet to be made. A circle of links has failed the read. */
function endOfLinks(file: string): string {
  if (fs.existsSync(file) || !fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return realPath(file);
  return endOfLinks(path.resolve(realPath(path.dirname(file)), fs.readlinkSync(file)));
}
