import fs from 'node:fs';
import type { Context } from '../context/context.js';
import { ignoreErrors } from '../core/errors.js';
import { StreamMasker } from '../core/redact-stream.js';
import { makeFolder, tempFolder } from '../io/files.js';

/** Lines wait this long for later ones that could show a secret in them. */
const HOLD_MS = 200;

/** Passes on an output that cannot be saved, masked, while it arrives: a kill would otherwise lose all of it. */
export class UnsavedOutput {
  readonly #masker = new StreamMasker();
  #timer?: NodeJS.Timeout;

  constructor(private readonly write: (chunk: Buffer) => void | Promise<void>) {}

  /** Returns a promise when the caller should wait before it pushes more. */
  push(chunk: Buffer): Promise<void> | undefined {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      void this.write(this.#masker.flushLines());
    }, HOLD_MS);
    return this.write(this.#masker.push(chunk)) ?? undefined;
  }

  /** Passes on the rest. Null, as from a `Recording` that has nothing for the store. */
  async finish(): Promise<null> {
    clearTimeout(this.#timer);
    await this.write(this.#masker.end());
    return null;
  }
}

/** False if neither the temporary folder nor the store's takes files, as in Codex's read-only sandbox. */
export function canWriteAnywhere({ env, home }: Context): boolean {
  return [tempFolder(env), home].some((folder) =>
    ignoreErrors(() => {
      if (folder === home) makeFolder(home);
      fs.accessSync(folder, fs.constants.W_OK);
      return true;
    }),
  );
}
