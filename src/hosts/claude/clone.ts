import path from 'node:path';
import type { CloneItem, ClonePlan, ContextItem } from '../../core/clone.js';
import { uuidFrom } from '../../core/ids.js';
import { obj, textOf, type Json } from '../../core/json.js';
import { realPath } from '../../io/files.js';
import { readJsonLines } from '../../io/json-lines.js';
import type { CloneFormat } from '../host.js';
import { markerOf } from '../marker.js';
import { resumeLine } from '../resume.js';
import { projectFolder } from './files.js';

const FLAGS: Record<CloneItem['role'], Json> = {
  user: {},
  note: { isMeta: true },
  memory: { isCompactSummary: true, isVisibleInTranscriptOnly: true },
  opaque: {},
};

export const claudeClones: CloneFormat = {
  readsOpaque: false,
  pathOf: (home, plan, { env }) =>
    path.join(home, 'projects', projectFolder(realPath(plan.cwd), env), `${plan.id}.jsonl`),
  canResume: () => true,
  lines,
  load,
  // The session works in the folder that it is resumed from, and older versions find it only there.
  resume: (plan, from) => resumeLine(plan.cwd, from, ['claude', '--resume', plan.id]),
};

function lines(plan: ClonePlan): Json[] {
  const { id: sessionId, cwd } = plan;
  const messages: Json[] = plan.items.flatMap((each) =>
    each.role === 'opaque'
      ? []
      : [{ type: 'user', message: { role: 'user', content: each.text }, ...FLAGS[each.role] }],
  );
  // A closing reply keeps the last message from reading as a request that still waits.
  const content = [{ type: 'text', text: 'Context restored. I will wait for your next message.' }];
  messages.push({ type: 'assistant', message: { role: 'assistant', content } });
  const chain = messages.map((message, index) => ({
    parentUuid: index === 0 ? null : uuidFrom(sessionId, index - 1),
    isSidechain: false,
    ...message,
    uuid: uuidFrom(sessionId, index),
    timestamp: new Date(plan.at - messages.length + index).toISOString(),
    sessionId,
    cwd,
    entrypoint: 'cli',
    // On the records themselves, because a fork copies nothing else.
    memoryctl: index === 0 ? markerOf(plan) : true,
  }));
  return [...chain, { type: 'custom-title', customTitle: plan.title, sessionId }];
}

/** The user records on the path from the last record to the root. */
function load(file: string): ContextItem[] {
  const nodes = new Map<unknown, Json>();
  let node: Json | undefined;
  for (const line of readJsonLines(file)) {
    if (line.type === 'value' && typeof line.value.uuid === 'string') nodes.set(line.value.uuid, (node = line.value));
  }
  const context: ContextItem[] = [];
  for (; node && nodes.delete(node.uuid); node = nodes.get(node.parentUuid)) {
    if (node.type === 'user') context.push({ kind: 'text', text: textOf(obj(node.message).content) });
  }
  return context.reverse();
}
