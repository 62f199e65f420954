import path from 'node:path';
import { MemoryctlError, errorMessage } from '../../core/errors.js';
import { isDefault, modelId, type ModelChoice } from './model-choice.js';
import { TOKENIZER_FILE } from './model-files.js';
import { loadNetwork } from './onnx.js';
import { loadDefaultTokenizer, loadTokenizer } from './tokenizer.js';

/** The length that the default model was trained on. */
const MAX_TOKENS = 128;
const MAX_CHARACTERS = 2000;
/** Components of a model's unit vectors stay well under 127 / SCALE. */
export const SCALE = 400;
/** Unrelated sample texts, whose mean vector becomes a model's `centre`. */
const UNRELATED =
  `Where did the cat sleep?|Rain is expected on Sunday.|Add two cups of flour.|She missed the last train.
Which team won the cup?|Interest rates rose again.|The violin needs new strings.|How tall is that mountain?
Thanks, that looks good to me.|Please rename this function.|connection reset by peer|Why is the page so slow?
all checks passed|I moved the parser into its own file.|permission denied|The meeting is at noon.
Who painted the ceiling?|Whales breathe air.|update the changelog and tag a release|What does the doctor advise?
unexpected token near line|We could cache the result.|The treaty ended the war.|Is the shop open late?`.split(/[|\n]/);

export interface Model {
  id: string;
  /** The unit vector of a text, times SCALE. Some models embed queries and passages differently. */
  embed(text: string, side: 'query' | 'passage'): Promise<Int8Array>;
}

/** `bulk` optimises the model for many texts, which makes it slower to load. */
export async function loadModel(folder: string, choice: ModelChoice, bulk: boolean): Promise<Model> {
  const encode = await loadEncoder(folder, choice, bulk);
  return {
    id: modelId(choice),
    async embed(text, side) {
      const vector = await encode(text, side);
      const centred = choice.centre ? normalise(vector.map((value, at) => value - (choice.centre?.[at] ?? 0))) : vector;
      return Int8Array.from(centred, (value) => Math.max(-127, Math.min(127, Math.round(value * SCALE))));
    },
  };
}

/** Test-runs a newly chosen model, and measures its dimensions and mean vector. */
export async function examineModel(
  folder: string,
  files: Pick<ModelChoice, 'name' | 'weights' | 'bytes'>,
): Promise<ModelChoice> {
  const encode = await loadEncoder(folder, files);
  const vectors: Float32Array[] = [];
  try {
    for (const [at, text] of UNRELATED.entries()) vectors.push(await encode(text, at % 2 ? 'query' : 'passage'));
  } catch (error) {
    throw new MemoryctlError(`${files.name} does not embed text: ${firstLine(error)}`, { cause: error });
  }
  const dimensions = vectors[0]?.length ?? 0;
  if (dimensions === 0 || dimensions % 32 !== 0 || dimensions > 4096)
    throw new MemoryctlError(
      `${files.name} gives vectors of ${dimensions} numbers. A multiple of 32, up to 4096, is needed.`,
    );
  const mean = (at: number): number => vectors.reduce((sum, vector) => sum + (vector[at] ?? 0), 0) / vectors.length;
  return { ...files, dimensions, centre: Array.from({ length: dimensions }, (_, at) => Number(mean(at).toFixed(5))) };
}

async function loadEncoder(
  folder: string,
  { name, weights }: Pick<ModelChoice, 'name' | 'weights'>,
  bulk = false,
): Promise<(text: string, side: string) => Promise<Float32Array>> {
  // E5 models need a `query:` or `passage:` prefix. BGE models pool by the first token instead of the mean.
  const [prefixed, firstToken] = [/\be5\b/i.test(path.basename(name)), /\bbge\b/i.test(path.basename(name))];
  try {
    const tokenize = (isDefault({ name }) ? loadDefaultTokenizer : loadTokenizer)(path.join(folder, TOKENIZER_FILE));
    const network = await loadNetwork(path.join(folder, weights), bulk);
    // One text at a time: a quantized model scales each batch as a whole, so a vector would depend on its neighbours.
    return async (text, side) => {
      const ids = tokenize((prefixed ? `${side}: ` : '') + text.slice(0, MAX_CHARACTERS));
      ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
      const { rows, width } = await network(ids);
      return normalise(sumRows(rows.subarray(0, firstToken ? width : undefined), width));
    };
  } catch (error) {
    throw new MemoryctlError(
      `Could not load the embedding model in ${folder}: ${firstLine(error)}. If its files are damaged, delete them.`,
      { cause: error },
    );
  }
}

function sumRows(rows: Float32Array, width: number): Float32Array {
  const sum = new Float32Array(width);
  for (let row = 0; row < rows.length; row += width)
    for (let at = 0; at < width; at++) (sum[at] as number) += rows[row + at] as number;
  return sum;
}

function normalise(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

function firstLine(error: unknown): string {
  return errorMessage(error).split('\n', 1)[0] ?? '';
}
