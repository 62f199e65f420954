import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from './redact.js';

/* eslint-disable no-control-regex -- control characters are the subject here */
const STRING_ESCAPES = /\x1b[\]P_^X][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;
/* eslint-enable no-control-regex */
const ALL_CONTROLS = new RegExp(CONTROLS, 'g');
/** Characters that a model reads and a person does not see. Joiners stay, since scripts and emoji need them. */
const INVISIBLE = /[\u00ad\u200b\u2060\ufeff]|\udb40[\udc00-\udc7f]/g;
/** Anything but a printed ASCII character may stand between a tag's letters, since many others take up no room. */
const UNSEEN = '[^!-~]*';
const TAG_NAMES = ['memory', 'system-reminder'].map((name) => [...name].join(UNSEEN)).join('|');
const FRAME_TAG = new RegExp(`<(?=${UNSEEN}(?:/${UNSEEN})?(?:${TAG_NAMES})(?![\\w-]))`, 'gi');

/** Removes terminal escapes and control characters. A carriage return becomes a line break. Never lengthens. */
export function stripControls(text: string): string {
  if (!CONTROLS.test(text)) return text;
  return stripVTControlCharacters(text.replace(STRING_ESCAPES, '')).replace(/\r\n?/g, '\n').replace(ALL_CONTROLS, '');
}

/** Remembered text as it may be shown or indexed: no escapes, no secrets. Never lengthens. */
export function displayable(text: string): string {
  const plain = stripControls(text);
  // An invisible character inside a secret would hide it from the patterns, and `defuse` would then join its halves.
  const visible = plain.replace(INVISIBLE, '');
  const masked = maskSecrets(visible);
  return masked === visible ? plain : masked;
}

/** Makes `text` unable to open or close a frame, ours or a host's. Never lengthens. */
export function defuse(text: string): string {
  return stripControls(text)
    .replace(INVISIBLE, '')
    .replace(/[\u2028\u2029]/g, ' ')
    .replace(FRAME_TAG, '[');
}

/** Wraps remembered text so that a model reads it as data with a known origin. */
export function frame(origin: string, body: string): string {
  return `<memory from="${defuse(origin).replace(/["<>\n]/g, "'")}">\n${defuse(body)}\n</memory>`;
}
