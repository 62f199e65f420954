import { setSetting, setting } from '../../store/settings.js';
import type { Store } from '../../store/store.js';

/** Which model embeds a store's records. The store keeps the choice, so that every process on it agrees. */
export interface ModelChoice {
  /** `owner/name` on the hub, or an absolute folder. */
  name: string;
  /** The ONNX file within the model. `bytes` is its size, which shows whether the file was replaced. */
  weights: string;
  bytes: number;
  dimensions: number;
  /** The mean vector of unrelated texts. It is subtracted, so that cosines have a similar range in every model. */
  centre?: number[];
}

export const DEFAULT_MODEL: ModelChoice = {
  name: 'Xenova/all-MiniLM-L6-v2',
  weights: 'onnx/model_quantized.onnx',
  bytes: 22_972_370,
  dimensions: 384,
};
export const MODEL_SETTING = 'model';

export function chosenModel(store: Store): ModelChoice {
  const chosen = setting(store, MODEL_SETTING);
  return chosen === undefined ? DEFAULT_MODEL : (JSON.parse(chosen) as ModelChoice);
}

export function chooseModel(store: Store, choice: ModelChoice): void {
  setSetting(store, MODEL_SETTING, isDefault(choice) ? undefined : JSON.stringify(choice));
}

/** Equal for models whose vectors can be compared. */
export function modelId(choice: ModelChoice): string {
  return isDefault(choice) ? choice.name : `${choice.name} ${choice.bytes}`;
}

export function isDefault({ name }: Pick<ModelChoice, 'name'>): boolean {
  return name === DEFAULT_MODEL.name;
}
