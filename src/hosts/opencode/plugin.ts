// The entry of the plugin that runs inside OpenCode. Each version calls its own function.
export { server } from './plugin-v1.js';
export { setup } from './plugin-v2.js';
