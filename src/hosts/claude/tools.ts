import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, extractText, tryParse, type Json } from '../../core/json.js';
import { MAX_OPEN_CALLS, pushBounded, takeFirst, type Events } from '../lines.js';
import {
  answerMessages,
  editNote,
  patchText,
  planNote,
  readNotes,
  readTodo,
  searchNotes,
  textNote,
  toolNote,
  type Identity,
} from '../notes.js';
import { editPlan } from '../plan-file.js';
import { readUserText } from '../user-text.js';
import { readBash, readPoll } from './bash.js';
import { readSavedOutput } from './files.js';
import { isPlanFile, readPlan, readTask, readTaskList } from './plans.js';
import type { Call, Session, ToolResult } from './session.js';

const MAX_EARLY_RESULTS = 16;
const EXTERNAL_TOOL = /^(?:mcp__|(?:WebFetch|WebSearch|ReadMcpResourceTool)$)/;
const SAVED_RESULT = /^(?:<persisted-output>\n|Error: result )[^\n]*?saved to:? ([^\n]+?\.(?:txt|json))\.?(?:\n|$)/;
const REFUSED =
  /^(?:The user doesn't want to (?:proceed|take this action)|Permission (?:to use|for this)|<tool_use_error>|\[Request interrupted|PreToolUse:|Claude requested permissions|This command requires approval)/;
const REFUSAL_FEEDBACK =
  /(?:the user said|reason for the rejection):\s*([^]*?)(?:\n\nNote: The user's next message[^]*)?$/;

/** `identity` is that of the record which holds the call. */
export function* readToolCall(session: Session, call: Call, identity: Identity): Events {
  if (call.name === 'ExitPlanMode')
    yield* readPlan(session, { ...identity, id: recordId(identity.id, call.id) }, 'waiting', call.input);
  const early = takeFirst(session.earlyResults, (each) => each.identity.externalId === call.id);
  if (early) return yield* readCompletedCall(session, call, early.identity, early.outcome);
  pushBounded(session.calls, MAX_OPEN_CALLS, call);
}

export function* readToolResult(session: Session, record: Json, block: Json, at: number | null): Events {
  const call = takeFirst(session.calls, (each) => each.id === block.tool_use_id);
  const callId = str(block.tool_use_id) ?? '';
  const uuid = str(record.uuid) ?? '';
  const id = recordId('claude', uuid.length >= 32 ? '' : session.thread, uuid, callId);
  const identity = { id, at, externalId: callId };
  const outcome = {
    text: extractText(block.content),
    isError: block.is_error === true,
    details: obj(record.toolUseResult),
  };
  if (outcome.isError && (record.toolDenialKind !== undefined || REFUSED.test(outcome.text))) {
    // An interrupted or malformed call does not mean that the user rejected the plan.
    const byUser = record.toolDenialKind === 'user-rejected' || outcome.text.startsWith("The user doesn't");
    if (call?.name === 'ExitPlanMode' && byUser)
      yield* readPlan(session, { ...identity, id: recordId(identity.id, 'rejected') }, 'rejected', call.input);
    const remark = REFUSAL_FEEDBACK.exec(outcome.text)?.[1]?.trim();
    if (remark) yield* readUserText(identity, remark, { refused: call ? describe(call) : 'a tool call' });
  } else if (call) yield* readCompletedCall(session, call, identity, outcome);
  else {
    // A quick tool's result can be written a few lines before its call.
    pushBounded(session.earlyResults, MAX_EARLY_RESULTS, { identity, outcome });
  }
}

function readCompletedCall(
  session: Session,
  call: Call,
  identity: Identity,
  outcome: ToolResult,
): Iterable<ImportEvent, void> {
  const { name, input } = call;
  const { text, details } = outcome;
  if (name === 'Bash' || name === 'PowerShell') return [readBash(session, call, identity, outcome)];
  if (outcome.isError) return [];
  const files = strings([input.file_path ?? input.notebook_path ?? input.filePath]);
  switch (name) {
    case 'Edit':
    case 'MultiEdit':
    case 'Write':
    case 'NotebookEdit': {
      const edit = editNote(identity, files, buildPatch(input));
      if (!files[0] || !isPlanFile(session, files[0])) return [edit];
      return [edit, ...editPlan(session.plan, identity, files[0], input, str(details.originalFile))];
    }
    case 'Read':
    case 'NotebookRead':
    case 'LSP':
      return readNotes(identity, files);
    case 'Grep':
    case 'Glob':
      return searchNotes(identity, input.pattern, input.path);
    case 'TodoWrite':
      return [planNote(identity, objects(input.todos).map(readTodo))];
    case 'TaskCreate':
    case 'TaskUpdate':
      return readTask(session, identity, call, outcome);
    case 'TaskList':
      return readTaskList(session, identity, details);
    case 'ExitPlanMode':
      return readPlan(session, identity, details.awaitingLeaderApproval ? 'waiting' : 'approved', input, details);
    case 'Agent':
    case 'Task':
      if (details.isAsync === true || text.startsWith('Async agent launched')) return [];
      return [textNote(identity, 'report', extractText(details.content) || text)];
    case 'AskUserQuestion':
      return readAnswers(identity, outcome);
    case 'BashOutput':
    case 'TaskOutput':
      return readPoll(session, identity, input, details);
    default:
      return EXTERNAL_TOOL.test(name) ? [toolNote(identity, name, input, readWholeResult(session, text))] : [];
  }
}

/** Claude Code moves a long result to a file, and leaves a notice or a preview in the transcript. */
function readWholeResult(session: Session, text: string): string {
  const file = SAVED_RESULT.exec(text)?.[1];
  const saved = file === undefined ? undefined : readSavedOutput(session.file, file);
  if (saved === undefined) return text;
  // An MCP result is saved as its list of content blocks.
  const blocks = objects(tryParse(saved));
  return blocks.length > 0 && blocks.every(({ type }) => type === 'text') ? extractText(blocks) : saved;
}

function* readAnswers(identity: Identity, { text, details }: ToolResult): Events {
  const quoted = [...text.slice(0, 20_000).matchAll(/"([^"]*)"="(.*?)"(?=, "|\. |\.?$)/gs)];
  const answers = details.answers
    ? Object.entries(obj(details.answers))
    : quoted.map(([, asked = '', said]) => [asked, said] as const);
  for (const [question, answer] of answers) {
    const words = strings([answer, obj(obj(details.annotations)[question]).notes].flat()).join('\n');
    yield* answerMessages(identity, question, question, words);
  }
}

function describe({ name, input }: Call): string {
  return str(input.command) ?? strings([name, input.file_path]).join(' ');
}

function buildPatch(input: Json): string {
  const edits = input.edits ? objects(input.edits) : [input];
  return edits.map((edit) => patchText(edit.old_string, edit.new_string ?? edit.content ?? edit.new_source)).join('\n');
}
