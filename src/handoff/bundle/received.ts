import { HANDOFF_HEADINGS, HANDOFF_LABEL, handoffItem, pinItem } from '../../briefing/received.js';
import type { Context } from '../../context/context.js';
import { frame } from '../../core/frame.js';
import { recordId } from '../../core/ids.js';
import type { MergePart, PinAuthor, StateRecord } from '../../core/records.js';
import { textState } from '../../core/state.js';
import { byteLength, clip, count } from '../../core/tokens.js';
import { earlierTurns, formatSender, buildBundleState } from '../../formats/bundle/records.js';
import type { Bundle, BundleMessage, BundleTurn } from '../../formats/bundle/schema.js';
import { selectMessages } from '../../states/selection.js';
import { readHistory } from '../../store/history.js';
import { listKnownStates, type ContinuedThread } from '../clone/sources.js';
import { lastLines } from '../parts.js';
import { evidenceText, messageText, selectBundlePins } from './items.js';

const MAX_BYTES = {
  messages: 16_000,
  message: 4000,
  pins: 16_000,
  plan: 16_000,
  work: 8000,
  failures: 4000,
  purpose: 4000,
};

/** Drops from a bundle what its receiver already has, as a fork of the sender would. */
export function dropKnownContent(context: Context, bundle: Bundle, receiver: ContinuedThread): Bundle {
  const { key, host, id } = receiver.thread;
  const isSender = host === bundle.origin.host && id === bundle.origin.thread;
  const states = listKnownStates(context, receiver);
  const messages = new Set(readHistory(context.store, key, { tags: ['user'] }).map(({ record }) => record.id));
  const { sources } = bundle.state;
  // A text part has the id of its newest source, and can quote any source before that.
  const heldThrough = (id: string): boolean =>
    states.has(id) && sources.slice(0, Math.max(0, sources.indexOf(id))).every((each) => states.has(each));
  const turns = [...earlierTurns(bundle), ...bundle.since];
  const isHeld = (index: number): boolean => messages.has(turns[index]?.request ?? '');
  const lastHeld = turns.findLastIndex((_, index) => isHeld(index));
  // A fork may have left in the middle of the last turn that it shares.
  const newTurns = new Set(turns.slice(Math.max(0, isSender ? lastHeld + 1 : lastHeld)));
  const isNew = (turn: BundleTurn): boolean => newTurns.has(turn);
  return {
    ...bundle,
    parts: bundle.parts.filter(({ kind, id }) => !(kind === 'opaque' ? states.has(id) : heldThrough(id))),
    messages: bundle.messages.filter(({ id }) => !messages.has(id)),
    before: turns.slice(0, turns.length - bundle.since.length).filter(isNew),
    since: bundle.since.filter(isNew),
    standing: isSender ? undefined : bundle.standing,
    plan: isSender ? undefined : bundle.plan,
  };
}

/**
 * What a clone of a bundle remembers as its state. The sender's messages, pins, plan, later work, open failures and purpose are
 * parts of it, in short, so that a repair or a further handoff of the clone does not lose them.
 */
export function receivedState(bundle: Bundle): StateRecord {
  const state = buildBundleState(bundle);
  const from = formatSender(bundle);
  const buildPart = (...sections: [string, string][]): MergePart[] => {
    const body = sections.flatMap(([heading, text]) => (text ? `## ${heading}\n${text}` : [])).join('\n');
    const text = frame(`${from} ${HANDOFF_LABEL}`, body);
    return body ? [{ kind: 'text', id: recordId(HANDOFF_LABEL, text), label: HANDOFF_LABEL, from, text }] : [];
  };
  const line = (message: BundleMessage): string => handoffItem(clip(messageText(message), MAX_BYTES.message));
  const kept = selectMessages(bundle.messages, MAX_BYTES.messages, line, (message) => byteLength(line(message)) + 1);
  const earlier = new Set(earlierTurns(bundle).map(({ request }) => request));
  const listMessages = (early: boolean): string[] => kept.filter((each) => earlier.has(each.id) === early).map(line);
  const cut = bundle.messages.length - kept.length;
  const work = bundle.since.flatMap((turn) => (turn.work ? handoffItem(turn.work) : []));
  const failures = bundle.evidence.flatMap((each) =>
    each.standing === 'failing' && each.check !== false ? handoffItem(evidenceText(each)) : [],
  );
  const pins = selectBundlePins(bundle, MAX_BYTES.pins);
  const cutPins = (bundle.pins?.length ?? 0) - pins.length;
  const listPins = (author: PinAuthor): string[] => pins.filter(({ by }) => by === author).map(pinItem);
  const parts = [
    ...buildPart([
      HANDOFF_HEADINGS.earlierMessages,
      [...listOmission(cut, 'message'), ...listMessages(true)].join('\n'),
    ]),
    ...(state.merge?.parts ?? []),
    ...buildPart(
      [HANDOFF_HEADINGS.laterMessages, listMessages(false).join('\n')],
      [HANDOFF_HEADINGS.userPins, [...listOmission(cutPins, 'pin'), ...listPins('user')].join('\n')],
      [HANDOFF_HEADINGS.agentPins, listPins('agent').join('\n')],
      [HANDOFF_HEADINGS.plan, bundle.plan ? handoffItem(clip(bundle.plan, MAX_BYTES.plan)) : ''],
      [HANDOFF_HEADINGS.work, lastLines(work.join('\n'), MAX_BYTES.work)],
      [HANDOFF_HEADINGS.failures, lastLines(failures.join('\n'), MAX_BYTES.failures)],
      [HANDOFF_HEADINGS.purpose, bundle.purpose ? handoffItem(clip(bundle.purpose, MAX_BYTES.purpose)) : ''],
    ),
  ];
  const text = parts.flatMap((part) => (part.kind === 'text' ? part.text : [])).join('\n');
  const id = recordId('received', bundle.digest, ...parts.map((part) => part.id));
  return { ...textState(text), kind: 'merged', id, at: state.at, merge: state.merge && { ...state.merge, parts } };
}

function listOmission(amount: number, noun: string): string[] {
  return amount > 0 ? [`(${count(amount, noun)} not shown; see memoryctl recall)`] : [];
}
