export { openMemory, type Memory } from './app/memory.js';
export type * from './app/types.js';
export { MemoryctlError, UsageError } from './core/errors.js';
export type { Freshness } from './evidence/freshness.js';
export type { Hit } from './recall/hit.js';
