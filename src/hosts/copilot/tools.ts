import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, str, strings, type Json } from '../../core/json.js';
import { MAX_OPEN_CALLS, pushBounded, takeFirst, type Events } from '../lines.js';
import {
  answerMessages,
  editNote,
  listPatchedFiles,
  patchText,
  prosePlanNote,
  readNotes,
  searchNotes,
  textNote,
  toolNote,
  type Identity,
} from '../notes.js';
import { editPlan } from '../plan-file.js';
import { readUserText } from '../user-text.js';
import type { Call, Session } from './session.js';
import { parseShellResult, readCommand, readPoll, readWholeResult } from './shell.js';

const SHELL = /^(?:bash|powershell|local_shell)$/;
const POLL = /^(read|write|stop)_(?:bash|powershell)$/;
/** An MCP tool is named `<server>-<tool>`. */
const EXTERNAL_TOOL = /^(?:web|fetch)_|-/;
const PLAN_FILE = /[/\\]session-state[/\\][^/\\]+[/\\]plan\.md$/;
const REFUSAL_FEEDBACK = /^The user rejected this tool call\. User feedback: ([^]*)$/;
const PLAN_FEEDBACK = /^Plan not approved\. User feedback:\s*([^]*)\n\nPlease update the plan/;
const ANSWER = /^User (?:responded|selected): ([^]*)$/;

export function readToolCall(session: Session, data: Json, byUser: boolean): void {
  const [id, name] = [str(data.toolCallId), str(data.toolName)];
  if (id === undefined || name === undefined) return;
  const earlier = takeFirst(session.calls, (call) => call.id === id);
  pushBounded(session.calls, MAX_OPEN_CALLS, { id, name, input: data.arguments, byUser: byUser || earlier?.byUser });
}

/** `success` says that the tool worked. For the agent's commands it is true whatever the exit code. */
export function* readToolResult(session: Session, event: Identity, data: Json, agent?: string): Events {
  const call = takeFirst(session.calls, ({ id }) => id === data.toolCallId);
  if (!call) return;
  const { name, byUser } = call;
  const [identity, input] = [{ ...event, externalId: call.id }, obj(call.input)];
  const text = data.success === true ? readResultText(name, obj(data.result)) : (str(obj(data.error).message) ?? '');
  const { exitCode } = obj(data.shellExecution);
  const poll = POLL.exec(name)?.[1];
  const remark = data.success === true ? undefined : REFUSAL_FEEDBACK.exec(text)?.[1]?.trim();
  if (remark) {
    yield* readUserText(identity, remark, { refused: str(input.command) ?? strings([name, input.path]).join(' ') });
  } else if (SHELL.test(name) && (data.success === true || exitCode !== undefined)) {
    const base = { ...identity, command: str(input.command) ?? '', cwd: session.cwd, exitCode: null, byUser };
    yield readCommand(session, { type: 'command', ...base }, parseShellResult(text, exitCode), agent);
  } else if (data.success !== true) return;
  else if (poll) yield* readPoll(session, input.shellId, parseShellResult(text, exitCode), poll === 'stop');
  else yield* readTool(session, call, identity, text);
}

/** A result without the context that hooks added to its end. `detailedContent` never has that, but may be a diff. */
function readResultText(name: string, { content, detailedContent }: Json): string {
  const text = str(content) ?? '';
  const added = text.lastIndexOf(`\n\nTool "${name}" succeeded. Additional guidance from postToolUse hooks:\n`);
  return added < 0 || text === detailedContent ? text : text.slice(0, added);
}

function readTool(session: Session, call: Call, identity: Identity, text: string): Iterable<ImportEvent, void> {
  const input = obj(call.input);
  switch (call.name) {
    case 'create':
    case 'edit':
      return readEdit(session, identity, input);
    case 'apply_patch': {
      const patch = str(call.input) ?? str(input.input) ?? '';
      const files = listPatchedFiles(patch);
      // A patch is not followed, so the plan's text is no longer known.
      if (files.some((file) => PLAN_FILE.test(file))) session.plan = {};
      return files.length > 0 ? [editNote(identity, files, patch)] : [];
    }
    case 'view':
      return readNotes(identity, strings([input.path]));
    case 'grep':
    case 'rg':
    case 'glob':
      return searchNotes(identity, input.pattern, input.paths ?? input.path);
    case 'exit_plan_mode':
      return readPlanDecision(session, identity, input, text);
    case 'ask_user':
      return answerMessages(identity, 0, input.question, ANSWER.exec(text)?.[1]);
    case 'task':
      return input.mode === 'background' ? [] : [textNote(identity, 'report', readWholeResult(text) ?? text)];
    default:
      return EXTERNAL_TOOL.test(call.name) ? [toolNote(identity, call.name, input, readWholeResult(text) ?? text)] : [];
  }
}

function* readEdit(session: Session, identity: Identity, input: Json): Events {
  const file = str(input.path);
  if (file === undefined) return;
  yield editNote(identity, [file], patchText(input.old_str, input.new_str ?? input.file_text));
  const edit = { content: input.file_text, old_string: input.old_str, new_string: input.new_str };
  if (PLAN_FILE.test(file)) yield* editPlan(session.plan, identity, file, edit);
}

/** The call has only a summary of the plan. Its whole text comes from the earlier writes, if they could be followed. */
function* readPlanDecision({ plan }: Session, identity: Identity, input: Json, result: string): Events {
  const text = plan.text ?? str(input.summary);
  const status = result.startsWith('Plan approved')
    ? 'approved'
    : result.startsWith('Plan not')
      ? 'rejected'
      : 'waiting';
  if (text?.trim()) yield prosePlanNote(identity, text, status, plan.file);
  const feedback = PLAN_FEEDBACK.exec(result)?.[1];
  const own = { ...identity, id: recordId(identity.id, 'feedback') };
  if (feedback?.trim()) yield* readUserText(own, feedback, { refused: 'exit_plan_mode' });
}
