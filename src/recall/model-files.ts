import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { MemoryctlError, messageOf, UsageError } from '../core/errors.js';
import { makeFolder } from '../io/files.js';
import { DEFAULT_MODEL, isDefault, type ModelChoice } from './model-choice.js';

export const TOKENIZER_FILE = 'tokenizer.json';
/** Where a model's weights may be, in order of preference. */
const WEIGHTS_FILES = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'];
const DEFAULT_FILES: ModelFile[] = [
  { name: TOKENIZER_FILE, bytes: 711_661, sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0' },
  {
    name: DEFAULT_MODEL.weights,
    bytes: DEFAULT_MODEL.bytes,
    sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
];
const STALL_MS = 15_000;
/** The most that one ONNX file can hold. */
const MOST_BYTES = 2 ** 31;

/** Only the default model's files have a known checksum. */
interface ModelFile {
  name: string;
  bytes?: number;
  sha256?: string;
}

export interface Hub {
  url: string;
  /** The folder that downloads go into. */
  models: string;
  onProgress(done: number, total: number): void;
}

/** The folder that holds the model: its own below `models`, or for the default one, `models` itself. */
export function findModel(models: string, choice: ModelChoice): string | undefined {
  const holds = (folder: string): boolean => filesOf(choice).every((file) => isWhole(folder, file));
  return [path.resolve(models, choice.name), ...(isDefault(choice) ? [models] : [])].find(holds);
}

/** The default model's files that are there and do not match their checksums. */
export function damagedModelFiles(models: string): string[] {
  const folder = findModel(models, DEFAULT_MODEL) ?? path.join(models, DEFAULT_MODEL.name);
  const digestOf = (file: string): string => createHash('sha256').update(fs.readFileSync(file)).digest('hex');
  return DEFAULT_FILES.flatMap(({ name, sha256 }) => {
    const file = path.join(folder, name);
    return sizeOf(file) !== undefined && digestOf(file) !== sha256 ? file : [];
  });
}

/** Downloads a model that was chosen before, and gives its folder. */
export async function downloadModel(hub: Hub, choice: ModelChoice): Promise<string> {
  if (path.isAbsolute(choice.name))
    throw new MemoryctlError(
      `The model in ${choice.name} is gone or has changed. Choose it again, or the default one: memoryctl embed --model default`,
    );
  const files = filesOf(choice);
  const total = files.reduce((sum, file) => sum + (file.bytes ?? 0), 0);
  let before = 0;
  for (const file of files) {
    await download(hub, choice.name, file, (done) => hub.onProgress(before + done, total));
    before += file.bytes ?? 0;
  }
  return path.join(hub.models, choice.name);
}

/** Finds the files of a model that is being chosen, in its folder or else on the hub. */
export async function gatherModel(hub: Hub, name: string): Promise<Pick<ModelChoice, 'name' | 'weights' | 'bytes'>> {
  const folder = path.resolve(hub.models, name);
  const found = (): string | undefined => WEIGHTS_FILES.find((each) => isWhole(folder, { name: each }));
  const complete = (): boolean => found() !== undefined && isWhole(folder, { name: TOKENIZER_FILE });
  if (!path.isAbsolute(name) && !complete()) {
    const get = (file: string): Promise<boolean> =>
      download(hub, name, { name: file }, (done, total) => hub.onProgress(done, total), true);
    for (const file of WEIGHTS_FILES) if (found() || (await get(file))) break;
    if (found()) await get(TOKENIZER_FILE);
  }
  const weights = found();
  if (!weights || !complete())
    throw new UsageError(
      `${name} ${path.isAbsolute(name) ? 'does not hold a model' : `is neither a folder nor a public ONNX model at ${hub.url}`}. ` +
        `A model needs ${TOKENIZER_FILE} and one of ${WEIGHTS_FILES.join(', ')}.`,
    );
  return { name, weights, bytes: sizeOf(path.join(folder, weights)) ?? 0 };
}

function filesOf(choice: ModelChoice): ModelFile[] {
  return isDefault(choice) ? DEFAULT_FILES : [{ name: TOKENIZER_FILE }, { name: choice.weights, bytes: choice.bytes }];
}

/** A file gets its name only when it is whole, so racing processes do no harm. False if it is `optional` and absent. */
async function download(
  hub: Hub,
  model: string,
  file: ModelFile,
  onBytes: (done: number, total: number) => void,
  optional = false,
): Promise<boolean> {
  const url = `${hub.url.replace(/\/$/, '')}/${model}/resolve/main/${file.name}`;
  const target = path.join(hub.models, model, file.name);
  const abort = new AbortController();
  const stalled = setTimeout(() => abort.abort(new Error(`no answer for ${STALL_MS / 1000} seconds`)), STALL_MS);
  const draft = `${target}.${process.pid}.part`;
  try {
    const response = await fetch(url, { signal: abort.signal });
    if (optional && [401, 403, 404].includes(response.status)) return false;
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    makeFolder(path.dirname(draft));
    fs.writeFileSync(draft, '', { mode: 0o600 });
    const hash = createHash('sha256');
    let received = 0;
    for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
      if ((received += chunk.length) > (file.bytes ?? MOST_BYTES)) throw new Error('the file is larger than expected');
      hash.update(chunk);
      fs.appendFileSync(draft, chunk);
      stalled.refresh();
      onBytes(received, Math.max(received, Number(response.headers.get('content-length'))));
    }
    if (file.sha256 && hash.digest('hex') !== file.sha256) throw new Error('the file does not match its checksum');
    if (received !== (file.bytes ?? received)) throw new Error('the file has changed since this model was chosen');
    fs.appendFileSync(draft, '', { flush: true });
    fs.renameSync(draft, target);
    return true;
  } catch (error) {
    const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
    const advice = isDefault({ name: model })
      ? `Try again with: memoryctl embed. Or set MEMORYCTL_MODELS to a folder that holds ${DEFAULT_FILES.map(({ name }) => name).join(' and ')} of ${model}.`
      : `Try again with: memoryctl embed --model ${model}. Or give --model a folder that holds the model.`;
    throw new MemoryctlError(`Could not download ${url}: ${cause}. ${advice}`, { cause: error });
  } finally {
    clearTimeout(stalled);
    abort.abort();
    if (sizeOf(draft) !== undefined) fs.rmSync(draft);
  }
}

function isWhole(folder: string, { name, bytes }: ModelFile): boolean {
  const size = sizeOf(path.join(folder, name));
  return size !== undefined && size === (bytes ?? size);
}

function sizeOf(file: string): number | undefined {
  try {
    return fs.statSync(file).size;
  } catch {
    return undefined;
  }
}
