import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, textOf, type Json } from '../../core/json.js';
import { keepLast, takeFirst } from '../lines.js';
import {
  editNote,
  patchText,
  planNote,
  planStep,
  readNote,
  searchNote,
  textNote,
  toolNote,
  userWords,
  type Identity,
} from '../notes.js';
import { editPlan } from '../plan-file.js';
import { readUserText } from '../user-text.js';
import { readPoll } from './background.js';
import { readBash } from './bash.js';
import { isPlanFile, readPlan, readTask, readTaskList } from './plans.js';
import type { Call, Session, Outcome } from './session.js';

const OPEN_CALLS = 64;
const EARLY_RESULTS = 16;
const REFUSED =
  /^(?:The user doesn't want to (?:proceed|take this action)|Permission (?:to use|for this)|<tool_use_error>|\[Request interrupted|PreToolUse:|Claude requested permissions|This command requires approval)/;
const REMARK = /(?:the user said|reason for the rejection):\s*([^]*?)(?:\n\nNote: The user's next message[^]*)?$/;

/** `identity` is that of the record which holds the call. */
export function* readToolCall(session: Session, call: Call, identity: Identity): Generator<ImportEvent, void> {
  if (call.name === 'ExitPlanMode')
    yield* readPlan(session, { ...identity, id: recordId(identity.id, call.id) }, 'waiting', call.input);
  const early = takeFirst(session.earlyResults, (each) => each.identity.externalId === call.id);
  if (early) return yield* readOutcome(session, call, early.identity, early.outcome);
  session.calls.push(call);
  keepLast(session.calls, OPEN_CALLS);
}

export function* readToolResult(
  session: Session,
  record: Json,
  block: Json,
  at: number | null,
): Generator<ImportEvent, void> {
  const call = takeFirst(session.calls, (each) => each.id === block.tool_use_id);
  const callId = str(block.tool_use_id) ?? '';
  const uuid = str(record.uuid) ?? '';
  const identity = {
    id: recordId('claude', uuid.length >= 32 ? '' : session.thread, uuid, callId),
    at,
    externalId: callId,
  };
  const outcome = { text: textOf(block.content), isError: block.is_error === true, details: obj(record.toolUseResult) };
  if (outcome.isError && (record.toolDenialKind !== undefined || REFUSED.test(outcome.text))) {
    // A call that was cut off, or was malformed, is no verdict on the plan.
    const byUser = record.toolDenialKind === 'user-rejected' || outcome.text.startsWith("The user doesn't");
    if (call?.name === 'ExitPlanMode' && byUser)
      yield* readPlan(session, { ...identity, id: recordId(identity.id, 'rejected') }, 'rejected', call.input);
    const remark = REMARK.exec(outcome.text)?.[1]?.trim();
    if (remark) yield* readUserText(identity, remark, { refused: call ? describe(call) : 'a tool call' });
  } else if (call) yield* readOutcome(session, call, identity, outcome);
  else {
    // A quick tool's result can be written a few lines before its call.
    session.earlyResults.push({ identity, outcome });
    keepLast(session.earlyResults, EARLY_RESULTS);
  }
}

function* readOutcome(
  session: Session,
  call: Call,
  identity: Identity,
  outcome: Outcome,
): Generator<ImportEvent, void> {
  const { name, input } = call;
  const { text, details } = outcome;
  if (name === 'Bash' || name === 'PowerShell') {
    yield readBash(session, call, identity, outcome);
    return;
  }
  if (outcome.isError) return;
  const files = strings([input.file_path ?? input.notebook_path ?? input.filePath]);
  switch (name) {
    case 'Edit':
    case 'MultiEdit':
    case 'Write':
    case 'NotebookEdit':
      yield editNote(identity, files, patchOf(input));
      if (files[0] && isPlanFile(session, files[0]))
        yield* editPlan(session.plan, identity, files[0], input, str(details.originalFile));
      return;
    case 'Read':
    case 'NotebookRead':
    case 'LSP':
      if (files.length > 0) yield readNote(identity, files);
      return;
    case 'Grep':
    case 'Glob':
      if (typeof input.pattern === 'string') yield searchNote(identity, input.pattern, str(input.path));
      return;
    case 'TodoWrite':
      yield planNote(
        identity,
        objects(input.todos).map((todo) => planStep(str(todo.content) ?? '', todo.status)),
      );
      return;
    case 'TaskCreate':
    case 'TaskUpdate':
      return yield* readTask(session, identity, call, outcome);
    case 'TaskList':
      return yield* readTaskList(session, identity, details);
    case 'ExitPlanMode':
      return yield* readPlan(
        session,
        identity,
        details.awaitingLeaderApproval ? 'waiting' : 'approved',
        input,
        details,
      );
    case 'Agent':
    case 'Task':
      if (details.isAsync === true || text.startsWith('Async agent launched')) return;
      yield textNote(identity, 'report', textOf(details.content) || text);
      return;
    case 'AskUserQuestion':
      return yield* readAnswers(identity, outcome);
    case 'BashOutput':
    case 'TaskOutput':
      return yield* readPoll(session, identity, input, details);
    default:
      if (name.startsWith('mcp__') || name === 'WebFetch' || name === 'WebSearch')
        yield toolNote(identity, name, input, text);
  }
}

function* readAnswers(identity: Identity, { text, details }: Outcome): Generator<ImportEvent, void> {
  const quoted = [...text.slice(0, 20_000).matchAll(/"([^"]*)"="(.*?)"(?=, "|\. |\.?$)/gs)];
  const answers = details.answers
    ? Object.entries(obj(details.answers))
    : quoted.map(([, asked = '', said]) => [asked, said] as const);
  for (const [question, answer] of answers) {
    const words = strings([answer, obj(obj(details.annotations)[question]).notes].flat()).join('\n');
    const own = { ...identity, id: recordId(identity.id, question) };
    if (words.trim()) yield userWords(own, words, { kind: 'answered', text: question });
  }
}

function describe({ name, input }: Call): string {
  return str(input.command) ?? strings([name, input.file_path]).join(' ');
}

function patchOf(input: Json): string {
  const edits = input.edits ? objects(input.edits) : [input];
  return edits.map((edit) => patchText(edit.old_string, edit.new_string ?? edit.content ?? edit.new_source)).join('\n');
}
