import type { Context } from '../context/context.js';
import { collectNotices } from '../import/notices.js';
import { sync } from '../import/sync.js';
import { buildStats } from '../threads/stats.js';
import type { Stats } from '../threads/stats-types.js';

export function stats(context: Context): Stats {
  sync(context);
  collectNotices(context);
  return context.store.read(() => buildStats(context));
}
