// Views of what a model received. `input` is a list of Responses API items or of Messages API messages.

/** Copilot CLI puts this before what the user typed. */
const COPILOT_TIME = /^<current_datetime>.*<\/current_datetime>/;

/** The text blocks that came in the user's role. */
export function userTexts(input) {
  return input
    .filter(({ role }) => role === 'user')
    .flatMap(({ content }) => (typeof content === 'string' ? [{ text: content }] : content))
    .filter(({ text }) => text !== undefined)
    .map(({ text }) => text.replace(COPILOT_TIME, '').trim());
}

/** Each time that one of `messages` arrived as a block of its own, in the order of arrival. */
export const receivedOf = (messages, input) => userTexts(input).filter((text) => messages.includes(text));

/** The `encrypted_content` of each opaque state. */
export const opaqueItems = (input) =>
  input.filter(({ type }) => type === 'compaction').map((item) => item.encrypted_content);
