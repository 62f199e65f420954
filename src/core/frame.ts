import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from './redact.js';

export const [FRAME_OPEN, FRAME_CLOSE] = ['<memory from="', '</memory>'];
/** Starts what memoryctl itself says in a clone. */
export const NOTE_PREFIX = '[memoryctl] ';

/* eslint-disable no-control-regex -- control characters are the subject here */
const STRING_ESCAPES = /\x1b[\]P_^X][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;
/* eslint-enable no-control-regex */
const ALL_CONTROLS = new RegExp(CONTROLS, 'g');
/** Characters that a model reads and a person does not see. Joiners stay, since scripts and emoji need them. */
const INVISIBLE = /[\u00ad\u200b\u2060\ufeff]|\udb40[\udc00-\udc7f]/g;
/** Many characters have no width, so a tag is matched with any but printable ASCII between its letters. */
const PADDING = '[^!-~]*';
/** Claude Code and Copilot CLI put a hook's text in a reminder, and spell its tag differently. */
const TAG_NAMES = ['memory', 'system-reminder', 'system_reminder'].map((name) => [...name].join(PADDING)).join('|');
/** Gemini CLI passes a frame on with its tags written as `&lt;`, so that spelling counts too. */
const FRAME_TAG = new RegExp(`(?:<|&lt;)(?=${PADDING}(?:/${PADDING})?(?:${TAG_NAMES})(?![\\w-]))`, 'gi');

/** Removes terminal escapes and control characters. A carriage return becomes a line break. Never lengthens. */
export function stripControls(text: string): string {
  if (!CONTROLS.test(text)) return text;
  return stripVTControlCharacters(text.replace(STRING_ESCAPES, '')).replace(/\r\n?/g, '\n').replace(ALL_CONTROLS, '');
}

/** Removes terminal escapes and masks secrets, for stored text that is shown or indexed. Never lengthens the text. */
export function sanitize(text: string): string {
  const plain = stripControls(text);
  // An invisible character can hide a secret from the patterns, and is removed later when tags are escaped.
  const visible = plain.replace(INVISIBLE, '');
  const masked = maskSecrets(visible);
  return masked === visible ? plain : masked;
}

/** Escapes `<memory>` and `<system-reminder>` tags, so that `text` cannot open or close one. Never lengthens it. */
export function escapeTags(text: string): string {
  return stripControls(text)
    .replace(INVISIBLE, '')
    .replace(/[\u2028\u2029]/g, ' ')
    .replace(FRAME_TAG, '[');
}

/** Wraps remembered text so that a model reads it as data with a known origin. */
export function frame(origin: string, body: string): string {
  return `${FRAME_OPEN}${escapeTags(origin).replace(/["<>\n]/g, "'")}">\n${escapeTags(body)}\n${FRAME_CLOSE}`;
}
