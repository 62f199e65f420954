import path from 'node:path';
import type { RecordEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, tryParse, type Json } from '../../core/json.js';
import {
  editNote,
  patchText,
  planNote,
  planStep,
  prosePlanNote,
  readNote,
  searchNote,
  textNote,
  toolNote,
  userWords,
  type Identity,
} from '../notes.js';
import { editPlan } from '../plan-file.js';
import type { Chat } from './chat.js';
import { unwrapped } from './shell.js';

/** A call that succeeded. */
export interface Call {
  name: string;
  input: Json;
  output: string;
  /** What the user was shown. */
  display: Json;
}

const PLAN_FILE = /[/\\]\.gemini[/\\]tmp[/\\].*[/\\]plans[/\\].*\.md$/;
const PLAN_FEEDBACK = /^Plan rejected\. User feedback: ([^]*)\n\nThe plan is stored at: /;
/** The tracker shows a step with its type and id. */
const TRACKER_LABEL = /^\s*(?:task|epic|bug): (.*) \(\w+\)$/;

/** Reads a call of any tool but the shell. */
export function* readTool(chat: Chat, call: Call, identity: Identity): Generator<RecordEvent, void> {
  const { name, input, display } = call;
  const output = unwrapped(call.output);
  switch (name) {
    case 'replace':
    case 'write_file':
      return yield* readEdit(chat, call, identity);
    case 'read_file':
    case 'read_many_files': {
      const named = strings([input.file_path ?? input.absolute_path ?? input.include ?? input.paths].flat());
      const files = named.filter((file) => !file.includes('*'));
      if (files.length > 0) yield readNote(identity, files);
      return;
    }
    case 'grep_search':
    case 'search_file_content':
    case 'glob':
      if (typeof input.pattern === 'string')
        yield searchNote(identity, input.pattern, str(input.dir_path ?? input.path));
      return;
    case 'write_todos':
      yield listTodos(identity, input.todos);
      return;
    case 'tracker_create_task':
    case 'tracker_update_task':
      if (Array.isArray(display.todos)) yield listTodos(identity, display.todos);
      return;
    case 'exit_plan_mode':
      return yield* readPlanVerdict(chat, input, output, identity);
    case 'ask_user':
      return yield* readAnswers(input, output, identity);
    case 'invoke_agent':
      yield textNote(identity, 'report', output);
      return;
    default:
      if (name.startsWith('mcp_') || name === 'web_fetch' || name === 'google_web_search')
        yield toolNote(identity, name, input, output);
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

/** The call names the plan file, whose text only the writes before it show. */
function* readPlanVerdict(chat: Chat, input: Json, output: string, identity: Identity): Generator<RecordEvent, void> {
  const { file = '', text } = chat.plan;
  const verdict = /^Plan (approved|rejected)\./.exec(output)?.[1] as 'approved' | 'rejected' | undefined;
  const named = str(input.plan_filename ?? input.plan_path) ?? '';
  if (text && path.win32.basename(named) === path.win32.basename(file))
    yield prosePlanNote(identity, text, verdict ?? 'waiting', file);
  const feedback = PLAN_FEEDBACK.exec(output)?.[1];
  if (feedback)
    yield userWords({ ...identity, id: recordId(identity.id, 'feedback') }, feedback, {
      kind: 'refused',
      text: 'exit_plan_mode',
    });
}

function* readAnswers(input: Json, output: string, identity: Identity): Generator<RecordEvent, void> {
  const answers = obj(obj(tryParse(output)).answers);
  for (const [index, { question }] of objects(input.questions).entries()) {
    const words = str(answers[index]);
    const own = { ...identity, id: recordId(identity.id, index) };
    if (words?.trim()) yield userWords(own, words, { kind: 'answered', text: str(question) ?? '' });
  }
}

function listTodos(identity: Identity, todos: unknown): RecordEvent {
  const steps = objects(todos)
    .filter(({ status }) => status !== 'cancelled')
    .map((todo) => planStep((str(todo.description) ?? '').replace(TRACKER_LABEL, '$1'), todo.status));
  return planNote(identity, steps);
}
