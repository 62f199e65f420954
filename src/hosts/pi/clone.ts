import path from 'node:path';
import type { ClonePlan, ContextItem } from '../../core/clone.js';
import { recordId } from '../../core/ids.js';
import { obj, str, extractText, type Json } from '../../core/json.js';
import { realPath } from '../../io/files.js';
import { listAncestry, listTextItems, buildResumeCommand } from '../clones.js';
import type { CloneFormat } from '../host.js';
import { readRecords } from '../lines.js';
import { buildMarker } from '../marker.js';
import { FORMAT_VERSION } from './entry.js';
import { isHeader, piHome, readSessionDir, sessionFolder } from './files.js';

export const piClones: CloneFormat = {
  readsOpaque: false,
  buildPath: (home, plan, around) =>
    path.join(sessionFolder(home, around), `${new Date(plan.at).toISOString().replace(/[:.]/g, '-')}_${plan.id}.jsonl`),
  canResume: () => true,
  lines,
  load,
  resume: ({ id, cwd }, from, env) => {
    const looksElsewhere = readSessionDir(path.join(cwd, '.pi')) !== undefined;
    const where = looksElsewhere ? ['--session-dir', sessionFolder(piHome(env), { env, cwd })] : [];
    // From another folder, pi would offer to fork the session into that one.
    return buildResumeCommand(cwd, from, ['pi', ...where, '--session', id]);
  },
};

/**
 * There is no `compaction` entry: pi would move its summary to the front, and drop all that lies before
 * `firstKeptEntryId`. There is no reply either, since pi would take the session's model from it.
 */
function lines(plan: ClonePlan): Json[] {
  const messages = listTextItems(plan).map((each): Json => {
    const content = [{ type: 'text', text: each.text }];
    return each.role === 'user'
      ? { type: 'message', message: { role: 'user', content, timestamp: plan.at }, memoryctl: true }
      : { type: 'custom_message', customType: 'memoryctl', content, display: true, memoryctl: true };
  });
  const entries = [
    { type: 'custom', customType: 'memoryctl', data: buildMarker(plan) },
    ...messages,
    { type: 'session_info', name: plan.title },
  ];
  const timestamp = new Date(plan.at).toISOString();
  const entryId = (index: number): string => recordId(plan.id, index).slice(0, 12);
  return [
    { type: 'session', version: FORMAT_VERSION, id: plan.id, timestamp, cwd: realPath(plan.cwd) },
    ...entries.map((entry, index) => ({
      ...entry,
      id: entryId(index),
      parentId: index === 0 ? null : entryId(index - 1),
      timestamp,
    })),
  ];
}

/** The texts in the user's role from the root to the last entry, without those that the latest compaction replaced. */
function load(file: string): ContextItem[] {
  const [header, ...entries] = readRecords(file);
  if (!header || !isHeader(header)) return [];
  const live = listAncestry(entries, 'id', 'parentId');
  const compaction = live.find(({ type }) => type === 'compaction');
  const oldest = compaction && live.findIndex(({ id }) => id === compaction.firstKeptEntryId);
  const texts = (compaction ? live.slice(0, Math.max(oldest ?? 0, live.indexOf(compaction)) + 1) : live)
    .reverse()
    .map((entry) => (entry.type === 'custom_message' ? { ...entry, role: 'user' } : obj(entry.message)))
    .flatMap((message: Json) => (message.role === 'user' ? [extractText(message.content)] : []));
  return [...(compaction ? [str(compaction.summary) ?? ''] : []), ...texts].map((text) => ({ kind: 'text', text }));
}
