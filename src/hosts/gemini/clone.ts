import fs from 'node:fs';
import path from 'node:path';
import type { ClonePlan, ContextItem } from '../../core/clone.js';
import { NOTE_PREFIX } from '../../core/frame.js';
import { sha256, deriveUuid } from '../../core/ids.js';
import { str, type Json } from '../../core/json.js';
import { realPath } from '../../io/files.js';
import { CLOSING_REPLY, listTextItems, buildResumeCommand } from '../clones.js';
import type { CloneFormat } from '../host.js';
import { readRecords } from '../lines.js';
import { buildMarker } from '../marker.js';
import { isHeader } from './files.js';
import { listParts, joinText } from './parts.js';
import { claimFolder, projectFolder } from './projects.js';

/** On resuming, Gemini CLI drops a message that starts like one of its own commands or notes. */
const DROPPED = /^\s*(?:$|[/?]|<(?:session|hook)_context>)/;
const KEEP_PREFIX = `${NOTE_PREFIX}The user wrote:\n`;
/** Gemini CLI deletes old chats at startup, and can be set to keep them for only a day. */
const MAX_RESUME_AGE_MS = 12 * 3_600_000;

export const geminiClones: CloneFormat = {
  readsOpaque: false,
  buildPath: (home, plan) => {
    const minute = new Date(plan.at).toISOString().slice(0, 16).replace(':', '-');
    const name = `session-${minute}-${plan.id.slice(0, 8)}.jsonl`;
    return path.join(projectFolder(home, realPath(plan.cwd)), 'chats', name);
  },
  prepare: (file, plan) => claimFolder(path.join(file, '..', '..'), realPath(plan.cwd)),
  canResume: (file) => Date.now() - fs.statSync(file).mtimeMs < MAX_RESUME_AGE_MS,
  lines,
  load,
  resume: (plan, from) => buildResumeCommand(plan.cwd, from, ['gemini', '--resume', plan.id]),
};

function lines(plan: ClonePlan): Json[] {
  const time = new Date(plan.at).toISOString();
  const messages: Json[] = listTextItems(plan).map(({ text }) => ({
    type: 'user',
    // The prefix is a separate part, so the user's part stays word for word.
    content: DROPPED.test(text) ? [{ text: KEEP_PREFIX }, { text }] : [{ text }],
  }));
  messages.push({ type: 'gemini', content: CLOSING_REPLY });
  const projectHash = sha256(realPath(plan.cwd));
  return [
    { sessionId: plan.id, projectHash, startTime: time, lastUpdated: time, kind: 'main', summary: plan.title },
    ...messages.map((message, index) => ({
      id: deriveUuid(plan.id, index),
      timestamp: time,
      ...message,
      // The marker is put on the messages, because a fork copies nothing else.
      memoryctl: index === 0 ? buildMarker(plan) : true,
    })),
  ];
}

/** The user messages that Gemini CLI would not drop. A log with changes has been used, and is no longer the clone. */
function load(file: string): ContextItem[] {
  const [header, ...rest] = readRecords(file);
  if (!header || !isHeader(header) || rest.some((line) => '$rewindTo' in line || '$patch' in line)) return [];
  const messages = new Map(rest.filter(({ id }) => typeof id === 'string').map((message) => [message.id, message]));
  return [...messages.values()]
    .filter(({ type, content }) => type === 'user' && !DROPPED.test(joinText(content)))
    .map(({ content }) => ({ kind: 'text', text: str(listParts(content).at(-1)?.text) ?? '' }));
}
