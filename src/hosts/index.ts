import { requireChoice } from '../core/errors.js';
import { claude } from './claude/index.js';
import { codex } from './codex/index.js';
import { copilot } from './copilot/index.js';
import { gemini } from './gemini/index.js';
import type { Host } from './host.js';
import { opencode } from './opencode/index.js';
import { pi } from './pi/index.js';

export const HOSTS: readonly Host[] = [codex, claude, pi, opencode, gemini, copilot];

/** The host of that name, if it is one. Imported files belong to none. */
export function findHost(name: string): Host | undefined {
  return HOSTS.find((host) => host.name === name);
}

export function requireHost(name: string): Host {
  const names = HOSTS.map((host) => host.name);
  return findHost(requireChoice('host', name, names)) as Host;
}
