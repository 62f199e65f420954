import { setSetting, setting } from '../../store/settings.js';
import type { Store } from '../../store/store.js';

/** Which model embeds a store's records. The store keeps the choice, so that every process on it agrees. */
export interface ModelChoice {
  /** `owner/name` on the hub, or an absolute folder. */
  name: string;
  /** The ONNX file within it, and its size, by which a replaced file is noticed. */
  weights: string;
  bytes: number;
  dimensions: number;
  /** What the vectors of unrelated texts have in common. It is taken off, so that cosines compare across models. */
  centre?: number[];
}

export const DEFAULT_MODEL: ModelChoice = {
  name: 'Xenova/all-MiniLM-L6-v2',
  weights: 'onnx/model_quantized.onnx',
  bytes: 22_972_370,
  dimensions: 384,
};
/** The setting that holds the choice. */
export const MODEL = 'model';

export function chosenModel(store: Store): ModelChoice {
  const chosen = setting(store, MODEL);
  return chosen === undefined ? DEFAULT_MODEL : (JSON.parse(chosen) as ModelChoice);
}

export function chooseModel(store: Store, choice: ModelChoice): void {
  setSetting(store, MODEL, isDefault(choice) ? undefined : JSON.stringify(choice));
}

/** Equal for models whose vectors can be compared. */
export function modelId(choice: ModelChoice): string {
  return isDefault(choice) ? choice.name : `${choice.name} ${choice.bytes}`;
}

export function isDefault({ name }: Pick<ModelChoice, 'name'>): boolean {
  return name === DEFAULT_MODEL.name;
}
