import path from 'node:path';
import type { RecordEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { int, obj, objects, str, strings, type Json } from '../../core/json.js';
import type { CommandRecord } from '../../core/records.js';
import { editNote, patchText, planNote, planStep, textNote, toolNote, userWords, type Identity } from '../notes.js';
import { readPlainFile } from '../side-files.js';

interface Place {
  cwd: string | undefined;
  byUser: boolean | undefined;
  outputs: string | undefined;
}

const REMARK = /^(?:Error: )?The user rejected permission[^:]* feedback: ([^]*)$/;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
/** An MCP tool is named `<server>_<tool>`, and so are only these of OpenCode's own. */
const OWN_TOOL = /^(?:plan_(?:enter|exit)|(?:list|read)_mcp_resource\w*)$/;

/** A tool part gives nothing until it has ended: while it is `running` it may still be waiting for permission. */
export function* readTool(part: Json, identity: Identity, place: Place): Generator<RecordEvent, void> {
  const state = obj(part.state);
  const [name, input, metadata, output] = [
    str(part.tool) ?? '',
    obj(state.input),
    obj(state.metadata),
    str(state.output) ?? '',
  ];
  const remark = REMARK.exec(str(state.error) ?? '')?.[1]?.trim();
  const ran = state.status === 'completed' || (state.status === 'error' && typeof metadata.output === 'string');
  if (remark) {
    const refused = str(input.command) ?? strings([name, input.filePath]).join(' ');
    yield userWords(identity, remark, { kind: 'refused', text: refused });
  } else if (name === 'bash' && ran) yield readCommand(state, identity, place);
  else if (state.status !== 'completed') return;
  else if (name === 'edit' || name === 'write')
    yield editNote(identity, strings([input.filePath]), patchText(input.oldString, input.newString ?? input.content));
  else if (name === 'apply_patch') {
    const patch = str(input.patchText) ?? '';
    yield editNote(identity, strings([...patch.matchAll(PATCHED_FILE)].map(([, file]) => file)), patch);
  } else if (name === 'todowrite') {
    const todos = objects(input.todos).filter(({ status }) => status !== 'cancelled');
    yield planNote(
      identity,
      todos.map((todo) => planStep(str(todo.content) ?? '', todo.status)),
    );
  } else if (name === 'task')
    yield textNote(identity, 'report', /<task_result>\n([^]*)\n<\/task_result>/.exec(output)?.[1] ?? output);
  else if (name === 'question') yield* readAnswers(identity, input, metadata);
  else if (name.includes('_') && !OWN_TOOL.test(name)) yield toolNote(identity, name, input, output);
}

/** A command that failed is `completed` too. One that the user ran, or that timed out, has no exit code. */
function readCommand(state: Json, identity: Identity, { cwd, byUser, outputs }: Place): RecordEvent {
  const [input, metadata] = [obj(state.input), obj(state.metadata)];
  const shown = str(state.output) ?? str(metadata.output) ?? '';
  // Only the recorded path's last part is used: the home may have moved, and the path is data.
  const saved = outputs && str(metadata.outputPath) && path.join(outputs, path.basename(String(metadata.outputPath)));
  const whole = metadata.truncated !== true ? shown : saved ? readPlainFile(saved) : undefined;
  const record: CommandRecord = {
    type: 'command',
    ...identity,
    command: str(input.command) ?? '',
    cwd: cwd && path.resolve(cwd, str(input.workdir) ?? ''),
    exitCode: int(metadata.exit) ?? null,
    failed: metadata.exit === null || state.status === 'error' || undefined,
    byUser,
    cutByHost: whole === undefined || undefined,
  };
  return { type: 'record', record, original: whole === '(no output)' ? '' : (whole ?? shown) };
}

function* readAnswers(identity: Identity, input: Json, { answers }: Json): Generator<RecordEvent, void> {
  for (const [index, { question }] of objects(input.questions).entries()) {
    const words = strings(Array.isArray(answers) ? answers[index] : []).join('\n');
    const own = { ...identity, id: recordId(identity.id, index) };
    if (words.trim()) yield userWords(own, words, { kind: 'answered', text: str(question) ?? '' });
  }
}
