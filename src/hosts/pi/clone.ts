import path from 'node:path';
import type { ClonePlan, ContextItem } from '../../core/clone.js';
import { recordId } from '../../core/ids.js';
import { obj, str, textOf, type Json } from '../../core/json.js';
import { realPath } from '../../io/files.js';
import { readJsonLines } from '../../io/json-lines.js';
import type { CloneFormat } from '../host.js';
import { markerOf } from '../marker.js';
import { resumeLine } from '../resume.js';
import { FORMAT_VERSION } from './entry.js';
import { isHeader, piHome, sessionDirIn, sessionFolder } from './files.js';

export const piClones: CloneFormat = {
  readsOpaque: false,
  pathOf: (home, plan, around) =>
    path.join(sessionFolder(home, around), `${new Date(plan.at).toISOString().replace(/[:.]/g, '-')}_${plan.id}.jsonl`),
  canResume: () => true,
  lines,
  load,
  resume: ({ id, cwd }, from, env) => {
    const looksElsewhere = sessionDirIn(path.join(cwd, '.pi')) !== undefined;
    const where = looksElsewhere ? ['--session-dir', sessionFolder(piHome(env), { env, cwd })] : [];
    // From another folder, pi would offer to fork the session into that one.
    return resumeLine(cwd, from, ['pi', ...where, '--session', id]);
  },
};

/**
 * There is no `compaction` entry: pi would move its summary to the front, and drop all that lies before
 * `firstKeptEntryId`. There is no reply either, since pi would take the session's model from it.
 */
function lines(plan: ClonePlan): Json[] {
  const messages = plan.items.flatMap((each): Json[] => {
    if (each.role === 'opaque') return [];
    const content = [{ type: 'text', text: each.text }];
    return each.role === 'user'
      ? [{ type: 'message', message: { role: 'user', content, timestamp: plan.at }, memoryctl: true }]
      : [{ type: 'custom_message', customType: 'memoryctl', content, display: true, memoryctl: true }];
  });
  const entries = [
    { type: 'custom', customType: 'memoryctl', data: markerOf(plan) },
    ...messages,
    { type: 'session_info', name: plan.title },
  ];
  const timestamp = new Date(plan.at).toISOString();
  const idOf = (index: number): string => recordId(plan.id, index).slice(0, 12);
  return [
    { type: 'session', version: FORMAT_VERSION, id: plan.id, timestamp, cwd: realPath(plan.cwd) },
    ...entries.map((entry, index) => ({
      ...entry,
      id: idOf(index),
      parentId: index === 0 ? null : idOf(index - 1),
      timestamp,
    })),
  ];
}

/** What is said in the user's voice on the path from the last entry to the root, after the latest compaction's cut. */
function load(file: string): ContextItem[] {
  const [header, ...entries] = [...readJsonLines(file)].flatMap((line) => (line.type === 'value' ? [line.value] : []));
  if (!header || !isHeader(header)) return [];
  const nodes = new Map(entries.map((entry) => [entry.id, entry]));
  const live: Json[] = [];
  for (let node = entries.at(-1); node && nodes.delete(node.id); node = nodes.get(node.parentId)) live.push(node);
  const compaction = live.find(({ type }) => type === 'compaction');
  const oldest = compaction && live.findIndex(({ id }) => id === compaction.firstKeptEntryId);
  const texts = (compaction ? live.slice(0, Math.max(oldest ?? 0, live.indexOf(compaction)) + 1) : live)
    .reverse()
    .map((entry) => (entry.type === 'custom_message' ? { ...entry, role: 'user' } : obj(entry.message)))
    .flatMap((message: Json) => (message.role === 'user' ? [textOf(message.content)] : []));
  return [...(compaction ? [str(compaction.summary) ?? ''] : []), ...texts].map((text) => ({ kind: 'text', text }));
}
