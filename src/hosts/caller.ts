export { callerIds } from './runtimes.js';
