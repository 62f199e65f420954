export { PreTrainedTokenizer } from '@xenova/transformers/src/tokenizers.js';
