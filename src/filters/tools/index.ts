import type { Tool } from '../sheet.js';

export const TOOLS: readonly Tool[] = [];
