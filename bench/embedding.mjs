// How fast records get their vectors, and what other ways of running the model would give.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import onnx from 'onnxruntime-node';
import { randomFrom, readDocSentences, writeMessages } from './data.mjs';
import { jsonl, MODELS, timed, withHome } from './support.mjs';

const rate = (name, count, milliseconds) => ({ name, value: (1000 * count) / milliseconds, unit: ' a second' });

export async function embedding() {
  const sentences = readDocSentences().filter((each) => each.length > 61);
  const messages = (home, textOf) =>
    home.write(
      'messages.jsonl',
      jsonl(Array.from({ length: 1000 }, (_, n) => ({ type: 'message', role: 'user', text: textOf(n) }))),
    );
  const figures = [
    await wholeEmbed('sentences of these docs', (home) =>
      messages(home, (n) => `${n}. ${sentences[n % sentences.length]}`),
    ),
    await wholeEmbed('the same, each ten times', (home) => messages(home, (n) => sentences[n % 100])),
    await wholeEmbed('chunks of the full 128 tokens', (home) => writeMessages(home, 500).file),
  ];
  const cores = Math.min(4, os.availableParallelism());
  for (const [weights, threads, batch, sorted] of [
    ['model_quantized', 1, 1],
    ['model_quantized', cores, 1],
    ['model_quantized', 1, 16],
    ['model_quantized', 1, 16, true],
    ['model', 1, 1],
  ]) {
    const file = path.join(MODELS, 'Xenova/all-MiniLM-L6-v2/onnx', `${weights}.onnx`);
    const name = `${weights}.onnx alone: ${threads} threads, ${sorted ? 'length-sorted ' : ''}batches of ${batch}`;
    if (fs.existsSync(file)) figures.push(await modelAlone(name, file, threads, batch, sorted));
    else console.error(`Not measured, since ${file} is not there: ${name}`);
  }
  return figures;
}

function wholeEmbed(name, write) {
  return withHome((home) => {
    home.embed();
    const { messages } = home.json(['import', write(home)]);
    return rate(
      `embed, records: ${name}`,
      messages,
      timed(() => home.embed()),
    );
  });
}

/** Texts of 8 to 128 tokens. Which tokens they are makes no difference to the time. */
async function modelAlone(name, file, threads, batch, sorted) {
  const random = randomFrom(6);
  const lengths = Array.from({ length: 320 }, () => 8 + Math.floor(random() * 121));
  if (sorted) lengths.sort((a, b) => a - b);
  const session = await onnx.InferenceSession.create(file, { intraOpNumThreads: threads });
  const start = performance.now();
  for (let from = 0; from < lengths.length; from += batch) {
    const width = Math.max(...lengths.slice(from, from + batch));
    const filled = (value) => new onnx.Tensor('int64', new BigInt64Array(batch * width).fill(value), [batch, width]);
    await session.run({ input_ids: filled(2000n), attention_mask: filled(1n), token_type_ids: filled(0n) });
  }
  const took = performance.now() - start;
  await session.release();
  return rate(name, lengths.length, took);
}
