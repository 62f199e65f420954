import type { ImportEvent } from '../../core/events.js';
import { obj, objects, str, strings, extractText, tryParse, type Json } from '../../core/json.js';
import { takeFirst, type Events } from '../lines.js';
import {
  answerMessages,
  editNote,
  listPatchedFiles,
  planNote,
  planStep,
  readNotes,
  searchNotes,
  toolNote,
  type Identity,
} from '../notes.js';
import { parseResult } from './commands.js';
import { readGoal } from './goals.js';
import { callIdentity, contentId, coverCells, type EventKind, type Session } from './session.js';

/** How the output of a failed tool call starts. */
const FAILURE = /^(?:\w+ ){0,2}(?:failed|rejected|aborted|error|invalid|unable|cannot)\b/i;

/** Reads the call and output of a tool other than the shell. */
export function readToolResult(
  session: Session,
  identity: Identity,
  name: string,
  input: unknown,
  output: string,
): Iterable<ImportEvent, void> {
  const args = obj(input);
  if (name.startsWith('mcp__') || name === 'web__run') return [toolNote(identity, name, input, output)];
  // A code cell calls a tool with its namespace in front.
  switch (name.replace(/^\w+__/, '')) {
    case 'apply_patch':
      return readPatch(identity, str(input) ?? str(args.input) ?? '', output);
    case 'request_user_input':
      return readAnswers(identity, args, obj(tryParse(output)));
    case 'create_goal':
    case 'update_goal':
    case 'get_goal': {
      // A code cell need not print the result.
      const asked = FAILURE.test(output) ? {} : { status: 'active', ...args };
      const goal = obj(tryParse(output)).goal ?? (args.objective || args.status ? asked : {});
      return readGoal(session, obj(goal), identity.at);
    }
    case 'update_plan': {
      const steps = objects(args.plan).map((each) => planStep(str(each.step) ?? '', each.status));
      return steps.length > 0 && !/^(?:update_plan is |failed to parse)/.test(output)
        ? [planNote(identity, steps)]
        : [];
    }
    case 'read_file':
    case 'view_image':
      return FAILURE.test(output) ? [] : readNotes(identity, strings([args.file_path ?? args.path]));
    case 'grep_files':
      return searchNotes(identity, args.pattern, args.path);
    case 'read_mcp_resource':
      return [toolNote(identity, name, input, extractText(obj(tryParse(output)).contents) || output)];
    default:
      return [];
  }
}

/** A search on the provider's side. The rollout has what was searched for or opened, but not what was found. */
export function* readWebSearch(session: Session, action: Json, at: number | null): Events {
  const input = { query: str(action.query), url: str(action.url), pattern: str(action.pattern) };
  const queries = [...new Set(strings([input.query, ...strings(action.queries)]))].filter(Boolean);
  if (queries.length === 0 && !input.url) return;
  const id = contentId(session, 'web', JSON.stringify(input));
  yield toolNote({ id, at }, 'web_search', queries.length > 1 ? { queries } : { ...input, query: queries[0] }, '');
}

/** A tool that the app around Codex provides. */
export function* readDynamicToolEvent(session: Session, item: Json, at: number | null): Events {
  const [callId, result] = [str(item.id), extractText(item.content_items)];
  if (callId === undefined || !result || item.success === false) return;
  const name = strings([item.namespace, item.tool]).join('__');
  yield toolNote(callIdentity(session, callId, at, name), name, item.arguments, result);
}

export function* readEditEvent(session: Session, item: Json, at: number | null): Events {
  const identity = identifyEvent(session, item, 'edit', at);
  const changes = Object.entries(obj(item.changes));
  const failed = item.success === false || item.status === 'failed' || item.status === 'declined';
  if (!identity || changes.length === 0 || failed) return;
  const patch = changes.map(
    ([file, change]) => `*** ${file}\n${str(obj(change).unified_diff) ?? str(obj(change).content) ?? ''}`,
  );
  const files = changes.flatMap(([file, change]) => strings([file, obj(change).move_path]));
  yield editNote(identity, files, patch.join('\n'));
}

export function* readToolEvent(session: Session, item: Json, at: number | null): Events {
  const identity = identifyEvent(session, item, 'mcp', at);
  const result = readMcpResult(obj(item.result)) || (str(obj(item.error).message) ?? '');
  if (identity) yield toolNote(identity, `mcp__${str(item.server)}__${str(item.tool)}`, item.arguments, result);
}

/** The text of an MCP result, with its embedded resources. If it has none, its structured content. */
function readMcpResult({ content, structuredContent }: Json): string {
  const text = str(content) ?? extractText(objects(content).map((block) => block.resource ?? block));
  return text || (structuredContent ? JSON.stringify(structuredContent) : '');
}

/** The identity of the call that an event reports. The call is closed, since its output would repeat the event. */
function identifyEvent(session: Session, item: Json, kind: EventKind, at: number | null): Identity | undefined {
  const callId = str(item.id);
  if (callId === undefined) return undefined;
  if (!takeFirst(session.calls, (call) => call.id === callId && call.name !== 'exec')) coverCells(session, kind);
  return callIdentity(session, callId, at, '');
}

function* readPatch(identity: Identity, patch: string, output: string): Events {
  const files = listPatchedFiles(patch);
  // In a code cell, the output is all that the script printed.
  const failed =
    parseResult(output).exitCode ||
    FAILURE.test(output) ||
    /apply_patch verification failed|patch rejected/.test(output);
  if (files.length > 0 && !failed) yield editNote(identity, files, patch);
}

function* readAnswers(identity: Identity, input: Json, output: Json): Events {
  for (const [key, answer] of Object.entries(obj(output.answers))) {
    const text = strings(obj(answer).answers)
      .map((each) => each.replace(/^user_note: /, ''))
      .join('\n');
    const question = str(objects(input.questions).find((each) => each.id === key)?.question) ?? key;
    yield* answerMessages(identity, key, question, text);
  }
}
