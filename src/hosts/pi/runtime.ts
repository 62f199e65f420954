import type { HostRuntime } from '../runtime.js';

export const piRuntime: HostRuntime = { name: 'pi', threadVariable: 'PI_SESSION_ID' };
