import type { RecordEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { int, obj, objects, str, extractText, type Json } from '../../core/json.js';
import type { StateRecord } from '../../core/records.js';
import { compactionId, isCompactionItem, opaqueState, shortHash, textState } from '../../core/state.js';
import { contentId, type Session } from './session.js';
import { HOST_CONTEXT } from './user-text.js';

const SUMMARY_PREFIX = 'Another language model started to solve this problem';

export function readCompacted(session: Session, payload: Json, at: number | null): RecordEvent {
  const history = objects(payload.replacement_history);
  const window = int(payload.window_number);
  const index = history.findLastIndex(isCompactionItem);
  const item = history[index];
  const message = str(payload.message) ?? '';
  const answers = history
    .filter(({ role }) => role === 'assistant')
    .map(({ content }) => shortHash(extractText(content)));
  const keptAnswers = answers.length > 0 ? answers : undefined;
  if (item && !message.trim()) {
    const metadata = Array.isArray(payload.replacement_history_metadata) ? payload.replacement_history_metadata : [];
    const compHash = str(obj(metadata[index]).compaction_model_hash) ?? session.compHash;
    return opaqueEvent(session, item, { at, window, compHash, keptAnswers });
  }
  const last = extractText(history.at(-1)?.content);
  const content = textState(message || (last.startsWith(SUMMARY_PREFIX) ? last : ''));
  const externalId = str(payload.window_id);
  const id = externalId ? recordId('codex', 'window', externalId) : contentId(session, 'state', content.digest);
  const emptied = (content.kind === 'unreadable' && history.length > 0 && history.every(isFreshContext)) || undefined;
  const record = { ...content, ...stateOrigin(session), id, at, externalId, window, emptied, keptAnswers };
  return { type: 'record', record };
}

/** What Codex puts at the start of every context. With `features.token_budget`, a compaction leaves nothing else. */
function isFreshContext({ role, content }: Json): boolean {
  return role === 'developer' || (role === 'user' && HOST_CONTEXT.test(extractText(content)));
}

export function opaqueEvent(
  session: Session,
  item: Json,
  facts: Pick<StateRecord, 'at' | 'window' | 'compHash' | 'keptAnswers'>,
): RecordEvent {
  const content = opaqueState(str(item.encrypted_content));
  const externalId = str(item.id);
  const id = externalId ? compactionId(externalId, content.digest) : contentId(session, 'state', content.digest);
  const record = { ...content, ...stateOrigin(session), ...facts, id, externalId };
  return { type: 'record', record, original: JSON.stringify(item) };
}

function stateOrigin({ provider, model, version }: Session): Partial<StateRecord> {
  return { provider, model, hostVersion: version };
}
