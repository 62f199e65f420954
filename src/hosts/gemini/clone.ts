import fs from 'node:fs';
import path from 'node:path';
import type { ClonePlan, ContextItem } from '../../core/clone.js';
import { NOTE_PREFIX } from '../../core/frame.js';
import { sha256, uuidFrom } from '../../core/ids.js';
import { str, type Json } from '../../core/json.js';
import { realPath } from '../../io/files.js';
import { readJsonLines } from '../../io/json-lines.js';
import type { CloneFormat } from '../host.js';
import { markerOf } from '../marker.js';
import { resumeLine } from '../resume.js';
import { isHeader } from './files.js';
import { partsOf, textIn } from './parts.js';
import { claimFolder, projectFolder } from './projects.js';

/** On resuming, Gemini CLI drops a message that starts like one of its own commands or notes. */
const DROPPED = /^\s*(?:$|[/?]|<(?:session|hook)_context>)/;
const GUARD = `${NOTE_PREFIX}The user wrote:\n`;
/** It deletes old chats as it starts, and can be set to keep them for only a day. */
const KEPT_MS = 12 * 3_600_000;

export const geminiClones: CloneFormat = {
  readsOpaque: false,
  pathOf: (home, plan) => {
    const minute = new Date(plan.at).toISOString().slice(0, 16).replace(':', '-');
    return path.join(
      projectFolder(home, realPath(plan.cwd)),
      'chats',
      `session-${minute}-${plan.id.slice(0, 8)}.jsonl`,
    );
  },
  prepare: (file, plan) => claimFolder(path.join(file, '..', '..'), realPath(plan.cwd)),
  canResume: (file) => Date.now() - fs.statSync(file).mtimeMs < KEPT_MS,
  lines,
  load,
  resume: (plan, from) => resumeLine(plan.cwd, from, ['gemini', '--resume', plan.id]),
};

function lines(plan: ClonePlan): Json[] {
  const time = new Date(plan.at).toISOString();
  const messages: Json[] = plan.items.flatMap((each) => {
    if (each.role === 'opaque') return [];
    // The guard is a part of its own, which leaves the user's part word for word.
    return [{ type: 'user', content: [...(DROPPED.test(each.text) ? [{ text: GUARD }] : []), { text: each.text }] }];
  });
  // A closing reply keeps the last message from reading as a request that still waits.
  messages.push({ type: 'gemini', content: 'Context restored. I will wait for your next message.' });
  const projectHash = sha256(realPath(plan.cwd));
  return [
    { sessionId: plan.id, projectHash, startTime: time, lastUpdated: time, kind: 'main', summary: plan.title },
    ...messages.map((message, index) => ({
      id: uuidFrom(plan.id, index),
      timestamp: time,
      ...message,
      // On the messages themselves, because a fork copies those.
      memoryctl: index === 0 ? markerOf(plan) : true,
    })),
  ];
}

/** The user messages that Gemini CLI would not drop. A log with changes has been used, and is no longer the clone. */
function load(file: string): ContextItem[] {
  const [header, ...rest] = [...readJsonLines(file)].flatMap((line) => (line.type === 'value' ? [line.value] : []));
  if (!header || !isHeader(header) || rest.some((line) => '$rewindTo' in line || '$patch' in line)) return [];
  const messages = new Map(rest.filter(({ id }) => typeof id === 'string').map((message) => [message.id, message]));
  return [...messages.values()]
    .filter(({ type, content }) => type === 'user' && !DROPPED.test(textIn(content)))
    .map(({ content }) => ({ kind: 'text', text: str(partsOf(content).at(-1)?.text) ?? '' }));
}
