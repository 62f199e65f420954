import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { errorCode, ignoreErrors, MemoryctlError, errorMessage, UsageError } from '../../core/errors.js';
import { makeFolder } from '../../io/files.js';
import { explainStatus, requestFile, type Hub } from './hub.js';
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
/** The commit on the hub whose files have those checksums. Other models are taken from `main`. */
const DEFAULT_REVISION = '751bff37182d3f1213fa05d7196b954e230abad9';
/** The size limit of an ONNX file. */
const MAX_BYTES = 2 ** 31;

/** Only the default model's files have a known checksum. */
interface ModelFile {
  name: string;
  bytes?: number;
  sha256?: string;
}

/** Finds the model's folder below `models`. The default model may also be directly in `models`. */
export function findModel(models: string, choice: ModelChoice): string | undefined {
  const hasAllFiles = (folder: string): boolean => listModelFiles(choice).every((file) => isComplete(folder, file));
  return [path.resolve(models, choice.name), ...(isDefault(choice) ? [models] : [])].find(hasAllFiles);
}

/** The default model's files that are there and do not match their checksums. */
export function damagedModelFiles(models: string): string[] {
  const folder = findModel(models, DEFAULT_MODEL) ?? path.join(models, DEFAULT_MODEL.name);
  const hashFile = (file: string): string => createHash('sha256').update(fs.readFileSync(file)).digest('hex');
  return DEFAULT_FILES.flatMap(({ name, sha256 }) => {
    const file = path.join(folder, name);
    return readFileSize(file) !== undefined && hashFile(file) !== sha256 ? file : [];
  });
}

/** Downloads a model that was chosen before, and gives its folder. */
export async function downloadModel(hub: Hub, choice: ModelChoice): Promise<string> {
  if (path.isAbsolute(choice.name))
    throw new MemoryctlError(
      `The model in ${choice.name} is gone or has changed. Choose it again, or the default one: memoryctl embed --model default`,
    );
  const files = listModelFiles(choice);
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
  const found = (): string | undefined => WEIGHTS_FILES.find((each) => isComplete(folder, { name: each }));
  const complete = (): boolean => found() !== undefined && isComplete(folder, { name: TOKENIZER_FILE });
  if (!path.isAbsolute(name) && !complete()) {
    const get = (file: string): Promise<boolean> =>
      download(hub, name, { name: file }, (done, total) => hub.onProgress(done, total), true);
    for (const file of WEIGHTS_FILES) if (found() || (await get(file))) break;
    if (found()) await get(TOKENIZER_FILE);
  }
  const weights = found();
  if (!weights || !complete())
    throw new UsageError(
      `${name} ${path.isAbsolute(name) ? 'does not hold a model' : `is neither a folder nor an ONNX model at ${hub.url} (a private one needs HF_TOKEN)`}. ` +
        `A model needs ${TOKENIZER_FILE} and one of ${WEIGHTS_FILES.join(', ')}.`,
    );
  return { name, weights, bytes: readFileSize(path.join(folder, weights)) ?? 0 };
}

function listModelFiles(choice: ModelChoice): ModelFile[] {
  return isDefault(choice) ? DEFAULT_FILES : [{ name: TOKENIZER_FILE }, { name: choice.weights, bytes: choice.bytes }];
}

/** False if the file is `optional` and absent. */
async function download(
  hub: Hub,
  model: string,
  file: ModelFile,
  onBytes: (done: number, total: number) => void,
  optional = false,
): Promise<boolean> {
  const revision = isDefault({ name: model }) ? DEFAULT_REVISION : 'main';
  const url = `${hub.url.replace(/\/$/, '')}/${model}/resolve/${revision}/${file.name}`;
  try {
    return await requestFile(hub, url, async ({ statusCode, headers, body }) => {
      if (optional && [401, 403, 404].includes(statusCode)) return false;
      if (statusCode !== 200) throw new Error(explainStatus(hub, statusCode));
      const length = Number(headers['content-length'] ?? 0);
      await saveChecked(body, path.join(hub.models, model, file.name), file, (done) =>
        onBytes(done, Math.max(done, length)),
      );
      return true;
    });
  } catch (error) {
    // A host with several addresses fails with one error for each, and no message.
    const cause = errorMessage(error) || errorCode(error);
    const advice = isDefault({ name: model })
      ? `Try again with: memoryctl embed. Or set MEMORYCTL_MODELS to a folder that holds ${DEFAULT_FILES.map(({ name }) => name).join(' and ')} of ${model}.`
      : `Try again with: memoryctl embed --model ${model}. Or give --model a folder that holds the model.`;
    throw new MemoryctlError(`Could not download ${url}: ${cause}. ${advice}`, { cause: error });
  }
}

/** Writes to a temporary file and renames it once verified, so that concurrent downloads are safe. */
async function saveChecked(
  body: AsyncIterable<Uint8Array>,
  target: string,
  file: ModelFile,
  onBytes: (done: number) => void,
): Promise<void> {
  const partial = `${target}.${process.pid}.part`;
  try {
    makeFolder(path.dirname(partial));
    fs.writeFileSync(partial, '', { mode: 0o600 });
    const hash = createHash('sha256');
    let received = 0;
    for await (const chunk of body) {
      received += chunk.length;
      if (received > (file.bytes ?? MAX_BYTES)) throw new Error('the file is larger than expected');
      hash.update(chunk);
      fs.appendFileSync(partial, chunk);
      onBytes(received);
    }
    if (file.sha256 && hash.digest('hex') !== file.sha256) throw new Error('the file does not match its checksum');
    if (received !== (file.bytes ?? received)) throw new Error('the file has changed since this model was chosen');
    fs.appendFileSync(partial, '', { flush: true });
    fs.renameSync(partial, target);
  } finally {
    if (readFileSize(partial) !== undefined) fs.rmSync(partial);
  }
}

function isComplete(folder: string, { name, bytes }: ModelFile): boolean {
  const size = readFileSize(path.join(folder, name));
  return size !== undefined && size === (bytes ?? size);
}

function readFileSize(file: string): number | undefined {
  return ignoreErrors(() => fs.statSync(file).size);
}
