import path from 'node:path';
import type { RecordEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { int, obj, objects, str, strings, type Json } from '../../core/json.js';
import type { CommandRecord, PlanStatus } from '../../core/records.js';
import {
  answerMessages,
  editNote,
  listPatchedFiles,
  patchText,
  planNote,
  prosePlanNote,
  readNotes,
  readTodo,
  searchNotes,
  textNote,
  toolNote,
  type Identity,
} from '../notes.js';
import { editPlan, type Plan } from '../plan-file.js';
import { readPlainFile } from '../side-files.js';
import { readUserText } from '../user-text.js';

export interface Call {
  identity: Identity;
  message: string;
  cwd: string | undefined;
  byUser: boolean | undefined;
}

const REFUSAL_FEEDBACK = /^(?:Error: )?The user rejected permission[^:]* feedback: ([^]*)$/;
const LISTED_FOLDER = /^(?:Read directory |<path>.*\n<type>directory<)/;
const REPORT = /<task_result>\n([^]*)\n<\/task_result>|^<subagent [^\n]*>\n([^]*)\n<\/subagent>$/;
const SHELL_OUTPUT = /[\\/](shell[\\/][\w-]+[\\/][\w-]+\.out)$/;
/** The tools of OpenCode whose results are not worth keeping. Any other is for the web, or a server's or a plugin's. */
const LOCAL_TOOL = /^(?:plan_enter|list(?:_mcp_resource\w*)?|ls|lsp|todoread|skill|batch|multiedit|invalid)$/;

/** Where the plan agent may write: `.opencode/plans` in a project, `plans` in the data folder, or `~/.opencode/plan`. */
const PLAN_FILE = /(?:^|[\\/])\.?opencode[\\/]plans?[\\/][^\\/]+\.md$/;

/** A plan that is being written. `since` is the message from which a later reading must start to know its text. */
type Draft = Plan & { since?: string };

/** Turns the tool calls of a session, in order, into records. */
export class ToolReader {
  plan: Draft = {};
  /** The commands that run in the background, by OpenCode's id for their shell. */
  readonly background = new Map<unknown, { call: Call; input: unknown }>();

  constructor(private readonly dataFolder: string | undefined) {}

  /** Yields nothing for a part that is still `running`, since it may be waiting for permission. */
  *read(part: Json, call: Call): Generator<RecordEvent, void> {
    const state = obj(part.state);
    const [name, input, metadata] = [str(part.tool) ?? '', obj(state.input), obj(state.metadata)];
    const remark = (str(state.remark) ?? REFUSAL_FEEDBACK.exec(str(state.error) ?? '')?.[1])?.trim();
    const ran = state.status === 'completed' || (state.status === 'error' && typeof metadata.output === 'string');
    if (remark) {
      const refused = str(input.command) ?? strings([name, input.filePath]).join(' ');
      yield* readUserText(call.identity, remark, { refused });
    } else if ((name === 'bash' || name === 'shell') && ran) {
      if (metadata.status === 'running') this.background.set(metadata.shellID, { call, input });
      yield this.#readCommand(state, call);
    } else if (name === 'plan_exit') yield* readPlanExit(this.plan, call.identity, state);
    else if (state.status === 'completed') yield* this.#readResult(name, state, call);
  }

  /** Completes the record of a command that ran in the background. */
  *readShellEnd(state: Json): Generator<RecordEvent, void> {
    const { shellID } = obj(state.metadata);
    const started = this.background.get(shellID);
    this.background.delete(shellID);
    if (started) yield this.#readCommand({ ...state, input: started.input }, started.call);
  }

  #readResult(name: string, state: Json, call: Call): Iterable<RecordEvent> {
    const { identity } = call;
    const [input, metadata, output] = [obj(state.input), obj(state.metadata), str(state.output) ?? ''];
    const file = str(input.filePath);
    switch (name) {
      case 'read':
        return file && !LISTED_FOLDER.test(output) ? readNotes(identity, [file]) : [];
      case 'grep':
      case 'glob':
        return input.pattern ? searchNotes(identity, input.pattern, file ?? input.path) : [];
      case 'edit':
      case 'write':
        if (file && PLAN_FILE.test(file)) return this.#readPlanChange(call, file, input);
        return [editNote(identity, strings([file]), patchText(input.oldString, input.newString ?? input.content))];
      case 'apply_patch':
      case 'patch': {
        const patch = str(input.patchText) ?? '';
        const files = listPatchedFiles(patch);
        const plan = files.length === 1 ? files.find((each) => PLAN_FILE.test(each)) : undefined;
        if (plan) return this.#readPlanChange(call, plan, { content: readAddedFile(patch) });
        return [editNote(identity, files, patch)];
      }
      case 'todowrite': {
        const todos = objects(input.todos).filter(({ status }) => status !== 'cancelled');
        return [planNote(identity, todos.map(readTodo))];
      }
      case 'task':
      case 'subagent':
        return metadata.status === 'running' ? [] : [readReport(identity, output)];
      case 'question': {
        const answers: unknown[] = Array.isArray(metadata.answers) ? metadata.answers : [];
        return objects(input.questions).flatMap(({ question }, index) =>
          answerMessages(identity, index, question, strings(answers[index]).join('\n')),
        );
      }
      case 'execute': {
        // OpenCode 2 calls MCP tools from a script.
        const called = new Set(strings(objects(metadata.toolCalls).map(({ tool }) => tool)));
        return called.size > 0 ? [toolNote(identity, [...called].join(', '), input, this.#readWholeResult(state))] : [];
      }
      default:
        return LOCAL_TOOL.test(name) ? [] : [toolNote(identity, name, input, this.#readWholeResult(state))];
    }
  }

  #readWholeResult(state: Json): string {
    const { truncated, outputPath } = obj(state.metadata);
    return (truncated === true ? this.#readSavedOutput(str(outputPath)) : undefined) ?? str(state.output) ?? '';
  }

  #readPlanChange({ identity, message }: Call, file: string, input: Json): Generator<RecordEvent, void> {
    const { content, oldString, newString, replaceAll } = input;
    if (content !== undefined) this.plan.since = message;
    const edit = { content, old_string: oldString, new_string: newString, replace_all: replaceAll };
    return editPlan(this.plan, identity, file, edit);
  }

  /** A command that failed is `completed` too. One that timed out has no exit code. */
  #readCommand(state: Json, { identity, cwd, byUser }: Call): RecordEvent {
    const [input, metadata] = [obj(state.input), obj(state.metadata)];
    const running = metadata.status === 'running';
    const shown = running ? '' : (str(state.output) ?? str(metadata.output) ?? '');
    const whole = metadata.truncated === true ? this.#readSavedOutput(str(metadata.outputPath)) : shown;
    const record: CommandRecord = {
      type: 'command',
      ...identity,
      command: str(input.command) ?? '',
      cwd: cwd && path.resolve(cwd, str(input.workdir) ?? ''),
      exitCode: int(metadata.exit) ?? null,
      failed: metadata.exit === null || state.status === 'error' || undefined,
      running: running || undefined,
      byUser,
      cutByHost: whole === undefined || undefined,
    };
    return { type: 'record', record, original: whole === '(no output)' ? '' : (whole ?? shown) };
  }

  /** Only the end of the recorded path is used, since the path is untrusted and the home may have moved. */
  #readSavedOutput(recorded: string | undefined): string | undefined {
    if (!recorded || !this.dataFolder) return undefined;
    const relative = SHELL_OUTPUT.exec(recorded)?.[1] ?? path.join('tool-output', path.basename(recorded));
    return readPlainFile(path.join(this.dataFolder, relative));
  }
}

export function readReport(identity: Identity, text: string): RecordEvent {
  const [, ofTask, ofSubagent] = REPORT.exec(text) ?? [];
  return textNote(identity, 'report', ofTask ?? ofSubagent ?? text);
}

/** The content of a patch that adds a file. A patch that changes one is not followed. */
function readAddedFile(patch: string): string | undefined {
  if (!/^\*\*\* Add File: /m.test(patch)) return undefined;
  return [...patch.matchAll(/^\+(.*)$/gm)].map(([, line]) => line).join('\n');
}

/** The tool `plan_exit` of OpenCode 1 asks the user, and fails unless they approve. */
function* readPlanExit({ text, file }: Draft, identity: Identity, state: Json): Generator<RecordEvent, void> {
  if (!text) return;
  const note = (status: PlanStatus): RecordEvent =>
    prosePlanNote({ ...identity, id: recordId(identity.id, status) }, text, status, file);
  yield note('waiting');
  if (state.status === 'completed') yield note('approved');
  if (state.status === 'error') yield note('rejected');
}
