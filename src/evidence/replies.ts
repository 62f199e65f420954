import { displayable } from '../core/frame.js';
import type { MessageRecord } from '../core/records.js';
import { oneLine } from '../core/tokens.js';
import { historyOf } from '../store/history.js';
import type { Store } from '../store/store.js';

const SHORT_REPLY = 24;
const SHOWN_BYTES = 160;
const CHOICE = /^(?:option |go with |let'?s do |do )?\(?([a-f1-9])\)?(?:[.!,]|,? please)?$/i;
const ASSENT =
  /^(?:y(?:es|ep|eah|up)?|no(?:pe)?|ok(?:ay)?|sure|fine|both|neither|agreed|do it|go (?:ahead|for it)|sounds good|please do|the (?:first|second|third|former|latter))\b/i;

/** What a user's message answered, for one that says little without it: `picked: "B. keep them in Postgres"`. */
export function repliedTo(
  store: Store,
  message: MessageRecord,
  place: { thread: number; position: number },
): string | undefined {
  if (message.context) return described(message.context.kind, message.context.text);
  const reply = message.text.trim();
  const choice = CHOICE.exec(reply)?.[1];
  if (message.role !== 'user' || reply.length > SHORT_REPLY) return undefined;
  const span = { before: place.position, tags: ['user', 'assistant'], limit: 1, last: true };
  const [previous] = historyOf<MessageRecord>(store, place.thread, span);
  if (previous?.record.role !== 'assistant') return undefined;

  const said = displayable(previous.record.text).slice(-4000);
  const option =
    choice &&
    new RegExp(
      `(?:^[-*#\\s]{0,8}|(?<=\\s))((?:option ${choice}\\b|\\(?${choice}[.):]).*?)(?=\\s\\(?[a-f1-9][.):]\\s|$)`,
      'gim',
    );
  const picked = option ? [...said.matchAll(option)].at(-1)?.[1] : undefined;
  if (picked) return described('picked', picked);
  const sentences = said.trim().split(/(?<=[.!?])\s+|\n+/);
  const asked = sentences.slice(-8).findLast((sentence) => /[?？]\W{0,3}$/.test(sentence));
  const prompt = asked ?? (choice || ASSENT.test(reply) ? sentences.at(-1) : undefined);
  return prompt === undefined ? undefined : described('answered', prompt);
}

function described(verb: string, text: string): string {
  return `${verb}: "${oneLine(displayable(text), SHOWN_BYTES)}"`;
}
