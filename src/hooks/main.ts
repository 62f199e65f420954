// The entry of `memoryctl hook <host>`, which has a bundle of its own.
import { runHook } from './hook.js';

const [, host = '', ...flags] = process.argv.slice(2);
void runHook(host, flags);
