/** Reads a thread's metadata: title, branch, pull requests, and whether a program started it. */
import { recordId } from '../../core/ids.js';
import { obj, str, type Json } from '../../core/json.js';
import { parseTime } from '../../core/time.js';
import type { Events } from '../lines.js';
import { textNote } from '../notes.js';
import type { Session } from './session.js';

export function* readTitle(session: Session, record: Json): Events {
  const custom = str(record.customTitle);
  const title = custom ?? (session.titled ? undefined : str(record.aiTitle));
  session.titled ||= custom !== undefined;
  if (title) yield { type: 'thread', host: 'claude', id: session.thread, title };
}

/** Claude Code writes `HEAD` for a detached head, and outside a repository. */
export function* readBranch(session: Session, record: Json): Events {
  const branch = str(record.gitBranch);
  if (!branch || branch === 'HEAD' || branch === session.branch) return;
  session.branch = branch;
  yield { type: 'thread', host: 'claude', id: session.thread, branch };
}

/** A `pr-link` record, which is written again after every turn. */
export function* readPullRequest(session: Session, record: Json): Events {
  const address = str(record.prUrl);
  if (!address) return;
  const id = recordId('claude', session.thread, 'pull-request', address);
  if (session.pullRequests.includes(id)) return;
  session.pullRequests.push(id);
  yield textNote({ id, at: parseTime(record.timestamp) }, 'pull-request', address);
}

/**
 * Call after each prompt. A session started through the SDK counts as automated until its second prompt, since people
 * also chat through SDK apps.
 */
export function* readAutomation(session: Session, record: Json): Events {
  const bySdk = str(record.entrypoint)?.startsWith('sdk') === true && obj(record.origin).kind !== 'human';
  const automated = bySdk && session.tree.turns.length === 1 && !session.tree.compacted;
  if (automated !== session.automated) yield { type: 'thread', host: 'claude', id: session.thread, automated };
  session.automated = automated;
}
