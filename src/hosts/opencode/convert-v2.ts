/** Gives the messages of OpenCode 2 the shape of OpenCode 1. What only version 2 has gets part types of our own. */
import path from 'node:path';
import { int, obj, objects, str, extractText, type Json } from '../../core/json.js';
import type { Message } from './session.js';

/** The other types say which agent, model or instructions apply, or that the agent has stopped. */
export const READ_TYPES = ['user', 'synthetic', 'assistant', 'shell', 'compaction'];

const SUBAGENT_PREAMBLE = /^You are a subagent spawned by another session\.\n/;
const OBJECTIVE = /<untrusted_objective>\n([^]*)\n<\/untrusted_objective>/;
const SAVED_OUTPUT = /; full output saved to (.+)\](?:\n+[^\n]*){0,2}$/;
/** A rule that denies a call gives the same type of error as a user who refuses it with a remark. */
const DENIED_BY_RULE = /^Permission denied: /;

/** `message.info` is the row's data, and `message.parts` are its rows in session_part. */
export function convertMessage(type: string, message: Message, cwd: string | undefined): Message {
  const { id, info: data } = message;
  if (type === 'user' || type === 'synthetic')
    return { ...message, info: { role: 'user' }, parts: [{ id, ...convertInput(type, data) }] };
  const reply = { role: 'assistant', agent: data.agent, modelID: obj(data.model).id, time: data.time, path: { cwd } };
  if (type === 'compaction') {
    const { keepID } = obj(data.metadata);
    const info = { ...reply, id, summary: true, finish: data.status === 'completed', keepID };
    return { ...message, info, parts: [{ type: 'text', text: data.summary }] };
  }
  if (type === 'shell')
    return {
      ...message,
      info: { ...reply, byUser: true, running: data.status === 'running' },
      parts: [convertUserCommand(data)],
    };
  const content = message.parts.length > 0 ? message.parts : objects(data.content);
  const parts = content.map((part, index) => {
    if (part.type === 'tool') return convertTool(part, cwd);
    // Text has no time of its own. Only the last part of a reply can still be streaming.
    return { type: part.type, text: part.text, time: index === content.length - 1 ? {} : undefined };
  });
  return { ...message, info: reply, parts };
}

/** The objective, if this message tells the agent to pursue a `/goal`. */
export function findObjective(data: Json): string | undefined {
  if (obj(data.metadata).source !== 'goal') return undefined;
  const escaped = OBJECTIVE.exec(str(data.text) ?? '')?.[1];
  return escaped?.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}

function convertInput(type: string, data: Json): Json {
  const [text, metadata] = [str(data.text) ?? '', obj(data.metadata)];
  const objective = findObjective(data);
  if (objective !== undefined) return { type: 'goal', text: objective };
  if (metadata.schedule) return { type: 'notice', text };
  if (metadata.source === 'subagent') return { type: 'report', text };
  if (metadata.source === 'shell' && metadata.jobID) {
    const start = text.indexOf(`${str(data.description) ?? ''}">\n`) + (str(data.description) ?? '').length + 3;
    const output = text.slice(start).replace(/(?:\n\nExited with code \d+)?\n<\/shell>$/, '');
    return { type: 'shell-ended', state: shellState({ command: data.description }, output, metadata) };
  }
  return { type: 'text', text: text.replace(SUBAGENT_PREAMBLE, ''), synthetic: type === 'synthetic', metadata };
}

function convertTool({ id, name, state: given }: Json, cwd: string | undefined): Json {
  const state = obj(given);
  const [input, metadata, error] = [obj(state.input), obj(state.metadata), obj(state.error)];
  const part = { type: 'tool', id, callID: id, tool: name };
  // A second block says how the command ended.
  if (name === 'shell' && state.status === 'completed')
    return { ...part, state: shellState(input, str(objects(state.content)[0]?.text) ?? '', metadata) };
  const file = str(input.path);
  const isRemark = error.type === 'permission.rejected' && !DENIED_BY_RULE.test(str(error.message) ?? '');
  return {
    ...part,
    state: {
      status: state.status,
      input: file === undefined ? input : { ...input, filePath: cwd ? path.resolve(cwd, file) : file },
      output: extractText(state.content),
      remark: isRemark ? error.message : undefined,
      metadata,
    },
  };
}

/** A `!command`. */
function convertUserCommand({ shellID, command, status, exit, output: given }: Json): Json {
  const { output, truncated } = obj(given);
  const part = { type: 'tool', id: shellID, callID: shellID, tool: 'shell' };
  if (status === 'running') return { ...part, state: { status, input: { command } } };
  return { ...part, state: shellState({ command }, str(output) ?? '', { exit, truncated }) };
}

/** As in OpenCode 1, the exit code of a command that was stopped is null. */
function shellState(input: Json, output: string, metadata: Json): Json {
  const wasStopped = metadata.timeout === true || metadata.signal !== undefined || metadata.state === 'error';
  const exit = wasStopped ? null : int(metadata.exit);
  const outputPath = SAVED_OUTPUT.exec(output.slice(-5000))?.[1];
  return { status: 'completed', input, output, metadata: { ...metadata, exit, outputPath } };
}
