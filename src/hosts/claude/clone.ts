import path from 'node:path';
import type { CloneItem, ClonePlan, ContextItem } from '../../core/clone.js';
import { deriveUuid } from '../../core/ids.js';
import { obj, extractText, type Json } from '../../core/json.js';
import { realPath } from '../../io/files.js';
import { CLOSING_REPLY, listAncestry, listTextItems, buildResumeCommand } from '../clones.js';
import type { CloneFormat } from '../host.js';
import { readRecords } from '../lines.js';
import { buildMarker } from '../marker.js';
import { projectFolder } from './files.js';

const FLAGS: Partial<Record<CloneItem['role'], Json>> = {
  note: { isMeta: true },
  memory: { isCompactSummary: true, isVisibleInTranscriptOnly: true },
};

export const claudeClones: CloneFormat = {
  readsOpaque: false,
  buildPath: (home, plan, { env }) =>
    path.join(home, 'projects', projectFolder(realPath(plan.cwd), env), `${plan.id}.jsonl`),
  canResume: () => true,
  lines,
  load,
  // The session works in the folder that it is resumed from, and older versions find it only there.
  resume: (plan, from) => buildResumeCommand(plan.cwd, from, ['claude', '--resume', plan.id]),
};

function lines(plan: ClonePlan): Json[] {
  const { id: sessionId, cwd } = plan;
  const messages: Json[] = [
    ...listTextItems(plan).map(({ role, text }) => ({
      type: 'user',
      message: { role: 'user', content: text },
      ...FLAGS[role],
    })),
    { type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text: CLOSING_REPLY }] } },
  ];
  const chain = messages.map((message, index) => ({
    parentUuid: index === 0 ? null : deriveUuid(sessionId, index - 1),
    isSidechain: false,
    ...message,
    uuid: deriveUuid(sessionId, index),
    timestamp: new Date(plan.at - messages.length + index).toISOString(),
    sessionId,
    cwd,
    entrypoint: 'cli',
    // The marker is put on the message records, because a fork copies nothing else.
    memoryctl: index === 0 ? buildMarker(plan) : true,
  }));
  return [...chain, { type: 'custom-title', customTitle: plan.title, sessionId }];
}

/** The user records on the path from the last record to the root. */
function load(file: string): ContextItem[] {
  const records = [...readRecords(file)].filter(({ uuid }) => typeof uuid === 'string');
  return listAncestry(records, 'uuid', 'parentUuid')
    .filter(({ type }) => type === 'user')
    .reverse()
    .map(({ message }) => ({ kind: 'text', text: extractText(obj(message).content) }));
}
