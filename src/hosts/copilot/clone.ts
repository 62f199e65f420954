import fs from 'node:fs';
import path from 'node:path';
import type { ClonePlan, ContextItem } from '../../core/clone.js';
import { deriveUuid } from '../../core/ids.js';
import { obj, str, type Json } from '../../core/json.js';
import { makeFolder } from '../../io/files.js';
import { buildResumeCommand, CLOSING_REPLY, listTextItems } from '../clones.js';
import type { CloneFormat } from '../host.js';
import { readRecords } from '../lines.js';
import { buildMarker } from '../marker.js';
import { isHeader, metadataPath } from './files.js';
import { transcriptPath } from './runtime.js';
import { FORMAT_VERSION } from './session.js';

/** The header must name a version of Copilot CLI. Clones were tested with this one. */
const COPILOT_VERSION = '1.0.102';

export const copilotClones: CloneFormat = {
  readsOpaque: false,
  buildPath: (home, { id }) => transcriptPath(home, id),
  prepare: writeMetadata,
  canResume: () => true,
  lines,
  load,
  resume: ({ id, cwd }, from) => buildResumeCommand(cwd, from, ['copilot', `--resume=${id}`]),
};

/**
 * A message with a `source` reaches the model, but a later compaction does not repeat it as the user's words. The marker
 * is a field of the first message, since a rewind keeps unknown fields but drops unknown events.
 */
function lines(plan: ClonePlan): Json[] {
  const timestamp = new Date(plan.at).toISOString();
  const eventId = (index: number): string => deriveUuid(plan.id, index);
  const header = { sessionId: plan.id, version: FORMAT_VERSION, producer: 'memoryctl', startTime: timestamp };
  const events = [
    { type: 'session.start', data: { ...header, copilotVersion: COPILOT_VERSION, context: { cwd: plan.cwd } } },
    ...listTextItems(plan).map(({ role, text }, index) => ({
      type: 'user.message',
      data: { content: text, source: role === 'user' ? undefined : 'memoryctl' },
      memoryctl: index === 0 ? buildMarker(plan) : true,
    })),
    { type: 'assistant.message', data: { messageId: eventId(-1), content: CLOSING_REPLY }, memoryctl: true },
  ];
  return events.map((event, index) => ({
    ...event,
    id: eventId(index),
    timestamp,
    parentId: index === 0 ? null : eventId(index - 1),
  }));
}

/** Names the clone in Copilot CLI's list of sessions. A JSON string is a YAML string too. */
function writeMetadata(file: string, { id, cwd, title, at }: ClonePlan): void {
  if (fs.existsSync(metadataPath(file))) return;
  const time = new Date(at).toISOString();
  const fields = { id, cwd, name: title, user_named: true, summary_count: 0, created_at: time, updated_at: time };
  const text = Object.entries(fields).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  makeFolder(path.dirname(file));
  fs.writeFileSync(metadataPath(file), text.join(''), { mode: 0o600 });
}

/** The texts in the user's role since the latest compaction, after its summary. */
function load(file: string): ContextItem[] {
  const [header, ...events] = readRecords(file);
  if (!header || !isHeader(header)) return [];
  let texts: string[] = [];
  for (const event of events.filter(({ agentId }) => agentId === undefined)) {
    const { content, transformedContent, success, summaryContent } = obj(event.data);
    if (event.type === 'user.message') texts.push(str(transformedContent ?? content) ?? '');
    if (event.type === 'session.compaction_complete' && success === true) texts = [str(summaryContent) ?? ''];
  }
  return texts.map((text) => ({ kind: 'text', text }));
}
