import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, textOf, tryParse, type Json } from '../../core/json.js';
import { takeFirst } from '../lines.js';
import { editNote, planNote, planStep, toolNote, type Identity } from '../notes.js';
import { parseResult } from './results.js';
import { callIdentity, coverCells, type Evented, type Session } from './session.js';

/** Reads the call and output of a tool other than the shell. */
export function* readToolResult(
  identity: Identity,
  name: string,
  input: unknown,
  output: string,
): Generator<ImportEvent, void> {
  if (name === 'apply_patch') yield* readPatch(identity, str(input) ?? str(obj(input).input) ?? '', output);
  if (name === 'request_user_input') yield* readAnswers(identity, obj(input), obj(tryParse(output)));
  if (name.startsWith('mcp__')) yield toolNote(identity, name, input, output);
  if (name === 'update_plan') {
    const steps = objects(obj(input).plan).map((each) => planStep(str(each.step) ?? '', each.status));
    if (steps.length > 0) yield planNote(identity, steps);
  }
}

export function* readEditEvent(session: Session, item: Json, at: number | null): Generator<ImportEvent, void> {
  const identity = identityOf(session, item, 'edit', at);
  const changes = Object.entries(obj(item.changes));
  if (
    !identity ||
    changes.length === 0 ||
    item.success === false ||
    item.status === 'failed' ||
    item.status === 'declined'
  )
    return;
  const patch = changes.map(
    ([file, change]) => `*** ${file}\n${str(obj(change).unified_diff) ?? str(obj(change).content) ?? ''}`,
  );
  yield editNote(
    identity,
    changes.map(([file]) => file),
    patch.join('\n'),
  );
}

export function* readToolEvent(session: Session, item: Json, at: number | null): Generator<ImportEvent, void> {
  const identity = identityOf(session, item, 'mcp', at);
  const result = textOf(obj(item.result).content) || (str(obj(item.error).message) ?? '');
  if (identity) yield toolNote(identity, `mcp__${str(item.server)}__${str(item.tool)}`, item.arguments, result);
}

/** An event makes the call's own output redundant. */
function identityOf(session: Session, item: Json, kind: Evented, at: number | null): Identity | undefined {
  const callId = str(item.id);
  if (callId === undefined) return undefined;
  if (!takeFirst(session.calls, (call) => call.id === callId && call.name !== 'exec')) coverCells(session, kind);
  return callIdentity(session, callId, at, '');
}

function* readPatch(identity: Identity, patch: string, output: string): Generator<ImportEvent, void> {
  const files = [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)].map(
    (match) => match[1] ?? '',
  );
  const failed = parseResult(output).exitCode || /^(?:apply_patch verification failed|patch rejected)/.test(output);
  if (files.length > 0 && !failed) yield editNote(identity, files, patch);
}

function* readAnswers(identity: Identity, input: Json, output: Json): Generator<ImportEvent, void> {
  for (const [key, answer] of Object.entries(obj(output.answers))) {
    const text = strings(obj(answer).answers)
      .map((each) => each.replace(/^user_note: /, ''))
      .join('\n');
    const question = str(objects(input.questions).find((each) => each.id === key)?.question) ?? key;
    const context = { kind: 'answered', text: question } as const;
    const id = recordId(identity.id, key);
    if (text) yield { type: 'record', record: { type: 'message', role: 'user', ...identity, id, text, context } };
  }
}
