// The entry of the bundle that a hook loads only when it has work to do.
export * from '../import/background.js';
export * from './work.js';
