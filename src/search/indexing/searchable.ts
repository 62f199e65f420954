import { FRAME_CLOSE, FRAME_OPEN, sanitize, stripControls } from '../../core/frame.js';
import type { MemoryRecord } from '../../core/records.js';
import { findSecrets, MASK } from '../../core/redact.js';
import { addKnownSecrets } from '../../core/secrets/known.js';
import { isDistinctive } from '../../core/secrets/looks.js';
import { judgeCommand } from '../../evidence/check-facts.js';
import { maskAndShorten } from '../../evidence/command-output.js';
import { isFileRead, isOwnOutput } from '../../filters/command-line.js';
import { maskedSummary } from '../../merge/wording.js';
import { summaryBody } from '../../states/summary.js';
import { LOOKUP_TAGS } from '../../store/listed-tags.js';
import { recordTag, type Derived } from '../../store/records.js';
import { indexable } from '../query/terms.js';

/** The searchable text of a record, with secrets masked. `head` is the command line or tool call, if any. */
export interface Searchable {
  head: string;
  body: string;
}

const PATCH_CHARACTERS = 4000;
/** Marks an output that a hook replaced. Its original is stored as a separate record. */
const REPLACED = /; the rest: memoryctl recover c_[\da-f]+\]\s*$/;

/** Each host puts the server's name in a tool's name, in a way of its own: `mcp__memoryctl__`, `memoryctl_`. */
const OWN_TOOL = /^\S*memoryctl/;

/** Null for an unreadable state or memoryctl's own output. `masked` is a command's output, if already masked. */
export function extractSearchable(
  record: MemoryRecord,
  original: string,
  failed: boolean,
  masked?: string,
): Searchable | null {
  switch (record.type) {
    case 'message':
      return { head: '', body: sanitize(stripFrames(record.text)) };
    case 'state':
      // A merge that came in a bundle lacks its source summaries, so its own text is indexed.
      if (record.copy && record.merge) return { head: '', body: maskedSummary(record) };
      return record.kind === 'text' ? { head: '', body: sanitize(stripFrames(summaryBody(record.text))) } : null;
    case 'command': {
      if (isOwnOutput(record.command) || REPLACED.test(original.slice(-200))) return null;
      if (record.label !== undefined) {
        const head = sanitize(record.label ? `[${record.label}] ${record.command}` : record.command);
        return { head, body: stripFrames(maskAndShorten(original, true)) };
      }
      const body = !failed && isFileRead(record.command) ? '' : stripFrames(masked ?? maskAndShorten(original));
      return { head: sanitize(record.command), body };
    }
    case 'note': {
      if (record.kind !== 'edit' && record.kind !== 'tool') return { head: '', body: sanitize(record.text) };
      if (OWN_TOOL.test(record.text)) return null;
      const text = maskAndShorten(record.kind === 'edit' ? original : stripFrames(original));
      const isCut = record.kind === 'edit' && text.length > PATCH_CHARACTERS;
      return { head: sanitize(record.text), body: isCut ? `${text.slice(0, PATCH_CHARACTERS)}…` : text };
    }
  }
}

/** Computes what the store derives from a record: verdict, check facts, indexed words and embedding priority. */
export function derive(record: MemoryRecord, original = ''): Derived {
  const masked = record.type === 'command' ? maskAndShorten(original) : '';
  const { verdict = null, facts } = record.type === 'command' ? judgeCommand(record, masked) : {};
  const failed = verdict === 'failed';
  const first = extractSearchable(record, original, failed, masked);
  // Looking for secrets is most of an import's work, so only a text in which one was masked is read again.
  const secrets = first?.body.includes(MASK) ? learnSecrets(record) : [];
  const searchable = secrets.length > 0 ? extractSearchable(record, original, failed, masked) : first;
  const isLookup = record.type === 'note' && LOOKUP_TAGS.includes(record.kind);
  if (!searchable || isLookup) return { verdict, facts, words: null, urgency: null };
  const question = record.type === 'message' && record.context ? `\n${sanitize(record.context.text)}` : '';
  const words = { head: indexable(searchable.head), body: indexable(searchable.body + question) };
  return { verdict, facts, words, secrets, urgency: embeddingPriority(record, searchable, failed) };
}

/** The secrets of a user's message or a pin. They are masked from here on, before this record has reached the store. */
function learnSecrets(record: MemoryRecord): string[] {
  if (record.type === 'command' || !['user', 'pin'].includes(recordTag(record))) return [];
  const secrets = findSecrets(stripControls(record.text)).filter(isDistinctive);
  addKnownSecrets(secrets);
  return secrets;
}

/** Higher is embedded first. Null means never: edits, draft plans and file reads are found by words only. */
function embeddingPriority(record: MemoryRecord, { body }: Searchable, failed: boolean): number | null {
  if (record.type === 'state' || failed || (record.type === 'note' && record.kind === 'pin')) return 3;
  if (record.type === 'command') return !body && isFileRead(record.command) ? null : 0;
  if (record.type === 'note') return record.kind === 'edit' || record.status === 'draft' ? null : 0;
  // Messages such as "ok" and "continue" are slightly similar to every query, and answer none.
  if (body.length < 12 && /^[\w\s.,!]*$/.test(body) && !record.context) return null;
  return record.role === 'user' ? 2 : 1;
}

/** Leaves out memoryctl's own output where a transcript quotes it. */
function stripFrames(text: string): string {
  let kept = '';
  let from = 0;
  for (let open = text.indexOf(FRAME_OPEN); open >= 0; open = text.indexOf(FRAME_OPEN, from)) {
    const close = text.indexOf(FRAME_CLOSE, open);
    if (close < 0) break;
    kept += text.slice(from, open);
    from = close + FRAME_CLOSE.length;
  }
  return kept + text.slice(from);
}
