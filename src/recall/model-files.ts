import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { MemoryctlError, messageOf } from '../core/errors.js';
import { makeFolder } from '../io/files.js';

export const MODEL_NAME = 'Xenova/all-MiniLM-L6-v2';
export const MODEL_FILES = {
  tokenizer: {
    name: 'tokenizer.json',
    bytes: 711_661,
    sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  },
  weights: {
    name: 'onnx/model_quantized.onnx',
    bytes: 22_972_370,
    sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
};
const STALL_MS = 15_000;

type ModelFile = (typeof MODEL_FILES)['weights'];

/** The folder that holds the model: `models` itself, or the model's own folder below it. */
export function findModel(models: string): string | undefined {
  const holds = (folder: string): boolean =>
    Object.values(MODEL_FILES).every(({ name, bytes }) => sizeOf(path.join(folder, name)) === bytes);
  return [path.join(models, MODEL_NAME), models].find(holds);
}

/** The model's files that are there and do not match their checksums. */
export function damagedModelFiles(models: string): string[] {
  const folder = findModel(models) ?? path.join(models, MODEL_NAME);
  const digestOf = (file: string): string => createHash('sha256').update(fs.readFileSync(file)).digest('hex');
  return Object.values(MODEL_FILES).flatMap(({ name, sha256 }) => {
    const file = path.join(folder, name);
    return sizeOf(file) !== undefined && digestOf(file) !== sha256 ? file : [];
  });
}

/** Downloads the model into `models`. A file gets its name only when it is whole, so racing processes do no harm. */
export async function downloadModel(
  models: string,
  hub: string,
  onProgress: (done: number, total: number) => void,
): Promise<string> {
  const folder = path.join(models, MODEL_NAME);
  const files = Object.values(MODEL_FILES);
  const total = files.reduce((sum, file) => sum + file.bytes, 0);
  let done = 0;
  for (const file of files) {
    const url = `${hub.replace(/\/$/, '')}/${MODEL_NAME}/resolve/main/${file.name}`;
    try {
      await download(url, path.join(folder, file.name), file, (bytes) => onProgress((done += bytes), total));
    } catch (error) {
      const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
      throw new MemoryctlError(
        `Could not download ${url}: ${cause}. Try again with: memoryctl embed. ` +
          `Or set MEMORYCTL_MODELS to a folder that holds ${files.map(({ name }) => name).join(' and ')} of ${MODEL_NAME}.`,
        { cause: error },
      );
    }
  }
  return folder;
}

async function download(url: string, target: string, file: ModelFile, onBytes: (bytes: number) => void): Promise<void> {
  makeFolder(path.dirname(target));
  const abort = new AbortController();
  const stalled = setTimeout(() => abort.abort(new Error(`no answer for ${STALL_MS / 1000} seconds`)), STALL_MS);
  const draft = `${target}.${process.pid}.part`;
  try {
    const response = await fetch(url, { signal: abort.signal });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const chunks: Uint8Array[] = [];
    let received = 0;
    for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
      if ((received += chunk.length) > file.bytes) throw new Error('the file is larger than expected');
      chunks.push(chunk);
      stalled.refresh();
      onBytes(chunk.length);
    }
    const data = Buffer.concat(chunks);
    if (createHash('sha256').update(data).digest('hex') !== file.sha256)
      throw new Error('the file does not match its checksum');
    fs.writeFileSync(draft, data, { mode: 0o600, flush: true });
    fs.renameSync(draft, target);
  } finally {
    clearTimeout(stalled);
    fs.rmSync(draft, { force: true });
  }
}

function sizeOf(file: string): number | undefined {
  try {
    return fs.statSync(file).size;
  } catch {
    return undefined;
  }
}
