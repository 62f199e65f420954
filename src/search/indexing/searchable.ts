import { displayable, FRAME_CLOSE, FRAME_OPEN } from '../../core/frame.js';
import type { MemoryRecord } from '../../core/records.js';
import { judgeCommand } from '../../evidence/check-facts.js';
import { readable } from '../../evidence/outcome.js';
import { isFileRead, isOwnOutput } from '../../filters/command-line.js';
import { summaryOf } from '../../merge/wording.js';
import { summaryBody } from '../../states/summary.js';
import { LOOKUP_TAGS } from '../../store/listed-tags.js';
import type { Derived } from '../../store/records.js';
import { indexable } from '../query/terms.js';

/** What can be found of a record, masked: a command line or tool call, and a body. */
export interface Searchable {
  head: string;
  body: string;
}

const PATCH_CHARACTERS = 4000;
/** A hook replaced this output, and the original is a record of its own. */
const REPLACED = /; the rest: memoryctl recover c_[\da-f]+\]\s*$/;

/** Null for a record that is not searched: what cannot be read, and what memoryctl itself wrote. `masked` spares masking a command's output twice. */
export function searchableOf(
  record: MemoryRecord,
  original: string,
  failed: boolean,
  masked?: string,
): Searchable | null {
  switch (record.type) {
    case 'message':
      return { head: '', body: displayable(withoutFrames(record.text)) };
    case 'state':
      // The summaries that a bundle's merge was made from did not come with it.
      if (record.copy && record.merge) return { head: '', body: summaryOf(record) };
      return record.kind === 'text' ? { head: '', body: displayable(withoutFrames(summaryBody(record.text))) } : null;
    case 'command': {
      if (isOwnOutput(record.command) || REPLACED.test(original.slice(-200))) return null;
      if (record.label !== undefined) {
        const head = displayable(record.label ? `[${record.label}] ${record.command}` : record.command);
        return { head, body: withoutFrames(readable(original, true)) };
      }
      const body = !failed && isFileRead(record.command) ? '' : withoutFrames(masked ?? readable(original));
      return { head: displayable(record.command), body };
    }
    case 'note': {
      if (record.kind !== 'edit' && record.kind !== 'tool') return { head: '', body: displayable(record.text) };
      if (record.text.startsWith('mcp__') && /^\S*memoryctl/.test(record.text)) return null;
      const body = readable(original);
      return { head: displayable(record.text), body: record.kind === 'edit' ? body.slice(0, PATCH_CHARACTERS) : body };
    }
  }
}

/** All that the store derives from a record. */
export function derive(record: MemoryRecord, original = ''): Derived {
  const masked = record.type === 'command' ? readable(original) : '';
  const { verdict = null, facts } = record.type === 'command' ? judgeCommand(record, masked) : {};
  const failed = verdict === 'failed';
  const searchable = searchableOf(record, original, failed, masked);
  const isLookup = record.type === 'note' && LOOKUP_TAGS.includes(record.kind);
  if (!searchable || isLookup) return { verdict, facts, words: null, urgency: null };
  const asked = record.type === 'message' && record.context ? `\n${displayable(record.context.text)}` : '';
  const words = { head: indexable(searchable.head), body: indexable(searchable.body + asked) };
  return { verdict, facts, words, urgency: urgencyOf(record, searchable, failed) };
}

/** States and failures get their vectors first. Edits, drafts of plans and file reads are found by their words only. */
function urgencyOf(record: MemoryRecord, { body }: Searchable, failed: boolean): number | null {
  if (record.type === 'state' || failed) return 3;
  if (record.type === 'command') return !body && isFileRead(record.command) ? null : 0;
  if (record.type === 'note') return record.kind === 'edit' || record.status === 'draft' ? null : 0;
  // "ok" and "continue" are a little near to every query, and the answer to none.
  if (body.length < 12 && /^[\w\s.,!]*$/.test(body) && !record.context) return null;
  return record.role === 'user' ? 2 : 1;
}

/** Leaves out memoryctl's own output where a transcript quotes it. */
function withoutFrames(text: string): string {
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
