// Takes the vendors' prompt text and tool schemas out of a record. Ids, links and the order of records stay.
const STRIPPED = '[stripped]';

export function stripCodex(record) {
  return rewrite(record, (key, value) => {
    if (value?.type === 'additional_tools') return { ...value, tools: [] };
    if (value?.role === 'developer' && value.content) return { ...value, content: stripText(value.content) };
    if (value?.type === 'world_state') return { ...value, payload: stripText(value.payload) };
    return value;
  });
}

/** A fork or revert names the byte at which it leaves its base file, and stripping moves that byte. */
export function mendBaseOffsets(rollouts) {
  const mend = (content) =>
    content.replace(/(?<="history_base":)\{.*?\}/, (json) => {
      const base = JSON.parse(json);
      const [, baseContent] = rollouts.find(([file]) => file.endsWith(`${base.thread_id}.jsonl`));
      const firstLineAfter = new RegExp(`^\\{"timestamp":"[^"]*","ordinal":${base.end_ordinal_exclusive},[^]*`, 'm');
      return JSON.stringify({ ...base, end_byte_offset: Buffer.byteLength(baseContent.replace(firstLineAfter, '')) });
    });
  return rollouts.map(([file, content]) => [file, mend(content)]);
}

const CLAUDE_REQUEST_LOG = /^api-request/;
const CLAUDE_PROMPT_ATTACHMENT = /^(prompt_snapshot|skill_listing|agent_listing_delta|deferred_tools_|remote_session)/;

/** Returns null for a record to leave out, which is never part of the tree of messages. */
export function stripClaude(record) {
  if (CLAUDE_REQUEST_LOG.test(record.type)) return null;
  return rewrite(record, (key, value) => {
    if (key === 'attachment' && CLAUDE_PROMPT_ATTACHMENT.test(value.type)) return { type: value.type };
    if (key === 'rendered' || key === 'renderedInHumanTurn') return stripText(value);
    return key === 'osVersion' ? 'Linux' : value;
  });
}

export function stripPi(record) {
  return rewrite(record, (key, value) =>
    value?.role === 'system' ? { ...value, content: '', sections: { preamble: STRIPPED }, toolsAdded: [] } : value,
  );
}

export function stripGemini(record) {
  return rewrite(record, (key, value) => {
    if (value?.displayName) return { ...value, description: STRIPPED, resultDisplay: undefined };
    const isContext = key === 'text' && value.startsWith('<session_context>');
    return isContext ? `<session_context>\n${STRIPPED}\n</session_context>` : value;
  });
}

/** Returns null for the log of a request for a summary, which Copilot CLI does not read back. */
export function stripCopilot(record) {
  if (record.type.startsWith('model.')) return null;
  if (record.type === 'system.message') return { ...record, data: stripText(record.data) };
  return record;
}

const rewrite = (value, replacer) => JSON.parse(JSON.stringify(value, replacer));

/** Replaces prose, and keeps short strings such as types and ids. */
const stripText = (tree) =>
  rewrite(tree, (key, value) => (typeof value === 'string' && value.length > 80 ? STRIPPED : value));
