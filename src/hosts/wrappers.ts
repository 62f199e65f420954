/** The tags in which hosts, apps, plugins and other agents put their text before or after a person's. */

/** The parts of a text in the user's role. */
export interface UserText {
  /** What a person wrote. `question` is set for an answer to the agent. */
  words: { text: string; question?: string }[];
  /** A plan that the user approved, and that the host then sent as a request. */
  plan?: string;
  notice?: string;
}

export interface Wrapper {
  tag: string;
  /** With its tags. */
  text: string;
  body: string;
}

/** The state of an editor or a browser, which is stale by the next message. */
const EDITOR_STATE_TAG = /^(?:ide_\w+|in-app-[\w-]+|environment_context|editor_context)$/;
/** People write tags too, such as `<task>` or `<error_log>`, so only names that programs use count. */
const PROGRAM_TAG = new RegExp(
  `^(?:${[
    /system[-_](?:reminder|instructions?|notice|directive)/,
    /[\w-]+[-_]notification/,
    /(?:codex|hook|realtime)_\w+|(?:session|goal)_context|turn_aborted|user_(?:instructions|action)|heartbeat/,
    /(?:local-command|bash)-(?:stdout|stderr|caveat)|command-(?:name|message|args)|[\w-]+-hook/,
    /(?:teammate|cross-session|agent)-message|scheduled[-_]task|send_user_message_\w+/,
  ]
    .map((pattern) => pattern.source)
    .join('|')})$`,
);
/** Any other tag counts if it names the program that it came from. */
const SOURCE_ATTRIBUTE = /^<(?:channel|[\w-]+[-_]context) [^>]*\bsource="/;
const OPENING_TAG = /^<([a-z][\w-]{0,60})(?: [^<>]{0,1000})?>/i;
const CLOSING_TAG = /<\/([a-z][\w-]{0,60})>$/i;

export function isEditorState({ tag }: Wrapper): boolean {
  return EDITOR_STATE_TAG.test(tag);
}

/** Removes the wrappers from both ends of a text. A text with none is returned unchanged. */
export function stripWrappers(text: string): { wrappers: Wrapper[]; rest: string } {
  const leading: Wrapper[] = [];
  const trailing: Wrapper[] = [];
  let rest = text.trim();
  for (let wrapper = readWrapper(rest); wrapper; wrapper = readWrapper(rest)) {
    leading.push(wrapper);
    rest = rest.slice(wrapper.text.length).trimStart();
  }
  for (let wrapper = readLastWrapper(rest); wrapper; wrapper = readLastWrapper(rest)) {
    trailing.push(wrapper);
    rest = rest.slice(0, -wrapper.text.length).trimEnd();
  }
  const wrappers = [...leading, ...trailing.reverse()];
  return { wrappers, rest: wrappers.length > 0 ? rest : text };
}

function readWrapper(text: string): Wrapper | undefined {
  const [opening, tag] = OPENING_TAG.exec(text) ?? [];
  if (!opening || !tag) return undefined;
  if (!EDITOR_STATE_TAG.test(tag) && !PROGRAM_TAG.test(tag) && !SOURCE_ATTRIBUTE.test(opening)) return undefined;
  const end = text.indexOf(`</${tag}>`, opening.length);
  if (end < 0) return undefined;
  return { tag, text: text.slice(0, end + `</${tag}>`.length), body: text.slice(opening.length, end).trim() };
}

/** At the end, a wrapper must start a line: inside a sentence it is a quotation. */
function readLastWrapper(text: string): Wrapper | undefined {
  const tag = CLOSING_TAG.exec(text.slice(-80))?.[1];
  const start = tag ? text.lastIndexOf(`\n<${tag}`) + 1 : 0;
  const wrapper = start > 0 ? readWrapper(text.slice(start)) : undefined;
  return wrapper && start + wrapper.text.length === text.length ? wrapper : undefined;
}
