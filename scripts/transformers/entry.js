export { PreTrainedTokenizer } from '@xenova/transformers';
