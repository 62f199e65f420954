export { BertTokenizer } from '@xenova/transformers';
