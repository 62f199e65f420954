import path from 'node:path';
import type { RecordEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, tryParse, type Json } from '../../core/json.js';
import {
  answerMessages,
  editNote,
  patchText,
  planNote,
  planStep,
  prosePlanNote,
  readNotes,
  searchNotes,
  textNote,
  toolNote,
  userMessage,
  type Identity,
} from '../notes.js';
import { editPlan } from '../plan-file.js';
import type { Chat } from './chat.js';
import { stripUntrustedTags } from './shell.js';

/** A call that succeeded. */
export interface Call {
  name: string;
  input: Json;
  output: string;
  /** What the user was shown. */
  display: Json;
}

const EXTERNAL_TOOL = /^(?:mcp_|discovered_tool_|(?:web_fetch|google_web_search|read_mcp_resource)$)/;
const PLAN_FILE = /[/\\]\.gemini[/\\]tmp[/\\].*[/\\]plans[/\\].*\.md$/;
const PLAN_FEEDBACK = /^Plan rejected\. User feedback: ([^]*)\n\nThe plan is stored at: /;
/** The tracker shows a step with its type and id. */
const TRACKER_LABEL = /^\s*(?:task|epic|bug): (.*) \(\w+\)$/;

/** Reads a call of any tool but the shell. */
export function readTool(chat: Chat, call: Call, identity: Identity): Iterable<RecordEvent> {
  const { name, input, display } = call;
  const output = stripUntrustedTags(call.output);
  switch (name) {
    case 'replace':
    case 'write_file':
      return readEdit(chat, call, identity);
    case 'read_file':
    case 'read_many_files': {
      const named = strings([input.file_path ?? input.absolute_path ?? input.include ?? input.paths].flat());
      const files = named.filter((file) => !file.includes('*'));
      return readNotes(identity, files);
    }
    case 'grep_search':
    case 'search_file_content':
    case 'glob':
      return searchNotes(identity, input.pattern, input.dir_path ?? input.path);
    case 'write_todos':
      return [listTodos(identity, input.todos)];
    case 'tracker_create_task':
    case 'tracker_update_task':
      return Array.isArray(display.todos) ? [listTodos(identity, display.todos)] : [];
    case 'exit_plan_mode':
      return readPlanDecision(chat, input, output, identity);
    case 'ask_user': {
      const answers = obj(obj(tryParse(output)).answers);
      return objects(input.questions).flatMap(({ question }, index) =>
        answerMessages(identity, index, question, str(answers[index])),
      );
    }
    case 'invoke_agent':
      return [textNote(identity, 'report', output)];
    default:
      return EXTERNAL_TOOL.test(name) ? [toolNote(identity, name, input, output)] : [];
  }
}

function* readEdit(chat: Chat, { input, output, display }: Call, identity: Identity): Generator<RecordEvent, void> {
  yield editNote(identity, strings([input.file_path]), patchText(input.old_string, input.new_string ?? input.content));
  // In plan mode the agent gives only a name, and Gemini CLI chooses the folder.
  const file =
    str(display.filePath) ?? /^Successfully [a-z ]+ file: (.+?\.md)\b/.exec(output)?.[1] ?? str(input.file_path) ?? '';
  const content = str(display.newContent) ?? input.content;
  if (PLAN_FILE.test(file)) yield* editPlan(chat.plan, identity, file, { ...input, content });
}

/** The call has only the plan file's name. Its text comes from the earlier writes. */
function* readPlanDecision(chat: Chat, input: Json, output: string, identity: Identity): Generator<RecordEvent, void> {
  const { file = '', text } = chat.plan;
  const decision = /^Plan (approved|rejected)\./.exec(output)?.[1] as 'approved' | 'rejected' | undefined;
  const named = str(input.plan_filename ?? input.plan_path) ?? '';
  if (text && path.win32.basename(named) === path.win32.basename(file))
    yield prosePlanNote(identity, text, decision ?? 'waiting', file);
  const feedback = PLAN_FEEDBACK.exec(output)?.[1];
  const own = { ...identity, id: recordId(identity.id, 'feedback') };
  if (feedback) yield userMessage(own, feedback, { kind: 'refused', text: 'exit_plan_mode' });
}

function listTodos(identity: Identity, todos: unknown): RecordEvent {
  const steps = objects(todos)
    .filter(({ status }) => status !== 'cancelled')
    .map((todo) => planStep((str(todo.description) ?? '').replace(TRACKER_LABEL, '$1'), todo.status));
  return planNote(identity, steps);
}
