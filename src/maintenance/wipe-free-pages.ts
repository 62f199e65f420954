import type { Context } from '../context/context.js';
import { errorCode, errorMessage } from '../core/errors.js';
import { wipe } from '../store/remove.js';

/** What was removed stays removed if this fails, and `doctor` keeps saying that it is not wiped. */
export function wipeOrWarn(context: Context): boolean {
  let cause = 'another process is still reading the old pages';
  try {
    if (wipe(context.store)) return true;
  } catch (error) {
    if (!/^SQLITE_(?:FULL|BUSY|IOERR)/.test(errorCode(error))) throw error;
    cause = `${errorMessage(error)} (this needs free space of twice the store's size)`;
  }
  context.warn(`The store's free pages were not wiped: ${cause}. To finish: memoryctl gc`);
  return false;
}
