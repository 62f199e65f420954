import type { Context } from '../context/context.js';
import { errorMessage } from '../core/errors.js';
import { isFileError, resolveHome, type Transcript } from '../hosts/host.js';
import { HOSTS } from '../hosts/index.js';

/** Every host's transcripts. What cannot be listed goes to `onProblem`, by default as a warning. */
export function discoverAll(
  context: Context,
  onProblem: (problem: string, error: unknown) => void = (problem) => context.warn(problem),
): Transcript[] {
  return HOSTS.flatMap((host) => {
    const warn = (error: unknown): void =>
      onProblem(`Cannot list ${host.title}'s threads: ${errorMessage(error)}`, error);
    try {
      return host.discover(resolveHome(host, context), context, (_, error) => warn(error));
    } catch (error) {
      if (!isFileError(error)) throw error;
      warn(error);
      return [];
    }
  });
}
