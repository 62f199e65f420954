import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../../context/context.js';
import { isEmbeddingOff } from '../../context/embedding-switch.js';
import { UsageError } from '../../core/errors.js';
import type { Store } from '../../store/store.js';
import type { Hub } from './hub.js';
import { examineModel, loadModel, type Model } from './model.js';
import { chooseModel, chosenModel, DEFAULT_MODEL, isDefault, modelId } from './model-choice.js';
import { downloadModel, findModel, gatherModel } from './model-files.js';
import { requeueOutdated } from './pending.js';

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

/** The model that was last loaded for each open store. */
const loadedModels = new WeakMap<Store, Model>();

/** `missing` until the model has been downloaded. */
export type ModelStatus = 'ready' | 'missing' | 'off';

export function modelStatus(context: Context): ModelStatus {
  if (isEmbeddingOff(context)) return 'off';
  return findModel(modelsFolder(context), chosenModel(context.store)) ? 'ready' : 'missing';
}

/** Loads the store's model, downloading it first if need be. */
export async function obtainModel(context: Context, bulk = false): Promise<Model> {
  const choice = chosenModel(context.store);
  const loaded = loadedModels.get(context.store);
  if (!bulk && loaded?.id === modelId(choice)) return loaded;
  const folder = findModel(modelsFolder(context), choice) ?? (await downloadModel(createHub(context), choice));
  // A server embeds many queries, so the slower, optimised load pays off.
  const model = await loadModel(folder, choice, bulk || context.adopt !== undefined);
  loadedModels.set(context.store, model);
  return model;
}

/** Sets the store's model: `default`, a folder, or a name on the hub. Nothing changes unless the model runs. */
export async function switchModel(context: Context, given: string): Promise<void> {
  const [hub, folder] = [createHub(context), path.resolve(context.cwd, given)];
  const isFolder = given !== '' && given !== 'default' && fs.existsSync(folder) && fs.statSync(folder).isDirectory();
  const name = isFolder ? folder : given === 'default' ? DEFAULT_MODEL.name : given;
  if (!isFolder && !HUB_NAME.test(name))
    throw new UsageError(
      `--model "${given}" is not a folder, nor a name such as ${DEFAULT_MODEL.name}, nor "default".`,
    );
  let choice = DEFAULT_MODEL;
  if (!isDefault({ name })) choice = await examineModel(path.resolve(hub.models, name), await gatherModel(hub, name));
  else if (!findModel(hub.models, choice)) await downloadModel(hub, choice);
  context.store.write(() => {
    chooseModel(context.store, choice);
    requeueOutdated(context.store);
  });
}

export function modelsFolder({ cwd, env, home }: Context): string {
  return path.resolve(cwd, env.MEMORYCTL_MODELS || path.join(home, 'models'));
}

function createHub(context: Context): Hub {
  return {
    url: context.env.HF_ENDPOINT || 'https://huggingface.co',
    env: context.env,
    models: modelsFolder(context),
    onProgress: (done, total) => context.progress({ task: 'download', done, total }),
  };
}
