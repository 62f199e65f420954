export { openMemory, type Memory } from './app/memory.js';
export type { MemoryOptions } from './context/context.js';
export { MemoryctlError, UsageError } from './core/errors.js';
