import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, textOf, type Json } from '../../core/json.js';
import { takeFirst } from '../lines.js';
import { editNote, patchText, planNote, planStep, textNote, toolNote, userWords, type Identity } from '../notes.js';
import { readPoll } from './background.js';
import { readBash, type Outcome } from './bash.js';
import type { Call, Session } from './session.js';

const REFUSED =
  /^(?:The user doesn't want to (?:proceed|take this action)|Permission (?:to use|for this)|<tool_use_error>|\[Request interrupted|PreToolUse:|Claude requested permissions|This command requires approval)/;
const REMARK = /(?:the user said|reason for the rejection):\s*([^]*?)(?:\n\nNote: The user's next message[^]*)?$/;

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
    const remark = REMARK.exec(outcome.text)?.[1]?.trim();
    if (remark) yield userWords(identity, remark, { kind: 'refused', text: call ? describe(call) : 'a tool call' });
  } else if (call?.name === 'Bash' || call?.name === 'PowerShell') yield readBash(session, call, identity, outcome);
  else if (call && !outcome.isError) yield* readSuccess(session, call, identity, outcome);
}

function* readSuccess(
  session: Session,
  { name, input }: Call,
  identity: Identity,
  outcome: Outcome,
): Generator<ImportEvent, void> {
  const { text, details } = outcome;
  switch (name) {
    case 'Edit':
    case 'MultiEdit':
    case 'Write':
    case 'NotebookEdit':
      yield editNote(identity, strings([input.file_path ?? input.notebook_path]), patchOf(input));
      return;
    case 'TodoWrite':
      yield planNote(
        identity,
        objects(input.todos).map((todo) => planStep(str(todo.content) ?? '', todo.status)),
      );
      return;
    case 'TaskCreate':
    case 'TaskUpdate':
      updateTasks(session, input, str(input.taskId) ?? str(obj(details.task).id) ?? /#(\w+)/.exec(text)?.[1] ?? '');
      yield planNote(
        identity,
        session.tasks.map((task) => planStep(task.text, task.status)),
      );
      return;
    case 'ExitPlanMode':
      yield textNote(identity, 'plan', str(details.plan) ?? str(input.plan) ?? text);
      return;
    case 'Agent':
    case 'Task':
      if (details.isAsync === true || text.startsWith('Async agent launched')) return;
      yield textNote(identity, 'report', textOf(details.content) || text);
      return;
    case 'AskUserQuestion':
      return yield* readAnswers(identity, outcome);
    case 'BashOutput':
    case 'TaskOutput':
      return yield* readPoll(session, input, details);
    default:
      if (name.startsWith('mcp__')) yield toolNote(identity, name, input, text);
  }
}

function updateTasks({ tasks }: Session, input: Json, id: string): void {
  const index = tasks.findIndex((task) => task.id === id);
  const known = tasks[index];
  const task = { id, ...planStep(str(input.subject) ?? known?.text ?? `Task ${id}`, input.status ?? known?.status) };
  tasks.splice(known ? index : tasks.length, 1, ...(input.status === 'deleted' ? [] : [task]));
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
