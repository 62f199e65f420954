import path from 'node:path';
import { MemoryctlError } from '../../core/errors.js';
import { writeVerified } from '../../io/files.js';
import { statsOf } from '../../workspace/tree.js';
import { requireDurable, type Context } from '../context.js';
import type { Handoff, HandoffOptions } from '../types.js';
import { handoff } from './handoff.js';

/** A handoff for a caller who may not choose where it goes: an MCP server writes from outside its agent's sandbox. */
export function handoffInStore(
  context: Context,
  selector: string | undefined,
  options: Omit<HandoffOptions, 'output' | 'force'>,
): Handoff {
  requireDurable(context);
  const folder = path.join(context.home, 'handoffs');
  if (statsOf(folder)?.isSymbolicLink())
    throw new MemoryctlError(`${folder} is a symbolic link. Remove it, and try again.`);
  const { text = '', ...made } = handoff(context, selector, { ...options, output: undefined });
  const file = path.join(folder, `${made.digest.slice(-16)}.${made.format}`);
  writeVerified(file, text, () => {});
  return { ...made, path: file };
}
