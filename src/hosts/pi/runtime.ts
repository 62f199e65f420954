import type { HostRuntime } from '../runtime.js';

export const runtime: HostRuntime = { name: 'pi', threadVariable: 'PI_SESSION_ID' };
