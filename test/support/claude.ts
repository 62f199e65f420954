import { jsonl } from './home.js';

export const SESSION = 'c1a0de00-0000-4000-8000-0000000000a1';

let clock = Date.UTC(2026, 7, 19);
function tick() {
  clock += 1000;
  return new Date(clock).toISOString();
}

export const node = (uuid, parentUuid, fields) => ({
  uuid,
  parentUuid,
  sessionId: SESSION,
  timestamp: tick(),
  ...fields,
});
export const prompt = (uuid, parent, content, more = {}) =>
  node(uuid, parent, { type: 'user', message: { role: 'user', content }, ...more });
export const reply = (uuid, parent, text, more = {}) =>
  node(uuid, parent, { type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text }] }, ...more });
export const toolUse = (uuid, parent, name, input) =>
  node(uuid, parent, {
    type: 'assistant',
    message: { role: 'assistant', content: [{ type: 'tool_use', id: `toolu_${uuid}`, name, input }] },
  });
export const toolResult = (uuid, use, content, { error = false, ...more } = {}) =>
  prompt(uuid, use, [{ type: 'tool_result', tool_use_id: `toolu_${use}`, content, is_error: error }], more);
export const tool = (uuid, parent, name, input, content, more = {}) => [
  toolUse(`${uuid}a`, parent, name, input),
  toolResult(uuid, `${uuid}a`, content, more),
];
export const compaction = (uuid, parent, body, more = {}) => [
  node(`${uuid}b`, null, {
    type: 'system',
    subtype: 'compact_boundary',
    logicalParentUuid: parent,
    compactMetadata: { preservedSegment: { tailUuid: parent } },
  }),
  prompt(uuid, `${uuid}b`, `This session is being continued from a previous conversation.\n\nSummary:\n${body}`, {
    isCompactSummary: true,
    ...more,
  }),
];

export const sessionName = (id = SESSION) => `claude/projects/-work/${id}.jsonl`;
export const sessionText = (home, lines) =>
  jsonl(lines.flat().map((each) => (typeof each === 'string' ? each : { cwd: home.cwd, ...each })));
export const writeSession = (home, lines, id = SESSION) => home.write(sessionName(id), sessionText(home, lines));
