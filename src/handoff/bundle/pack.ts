import { formatPinText } from '../../briefing/pin-info.js';
import { selectPins } from '../../briefing/pin-rows.js';
import { readWork } from '../../briefing/work.js';
import { renderPlan, renderWorkStatus } from '../../briefing/work-status.js';
import { UsageError } from '../../core/errors.js';
import { FRAME_CLOSE, FRAME_OPEN, sanitize } from '../../core/frame.js';
import { recordId } from '../../core/ids.js';
import type { MergePart, StateRecord } from '../../core/records.js';
import { compileRepeatMask } from '../../core/repeated-secrets.js';
import { iso } from '../../core/time.js';
import { byteLength, BYTES_PER_TOKEN, oneLine } from '../../core/tokens.js';
import { hashBundle } from '../../formats/bundle/read.js';
import {
  BUNDLE_KIND,
  BUNDLE_VERSION,
  type Bundle,
  type BundleMessage,
  type BundlePart,
  type BundlePin,
} from '../../formats/bundle/schema.js';
import { RECEIPT } from '../../merge/wording.js';
import type { Pin } from '../../store/pins.js';
import type { Store } from '../../store/store.js';
import type { Thread } from '../../store/threads.js';
import type { GitStatus } from '../../workspace/git.js';
import type { Tree } from '../../workspace/tree.js';
import { carryHistory, type CarriedTurn, type History, type UserMessage } from '../history.js';
import { findLastOwnPosition } from '../origin.js';
import { coveredSpans, digestOpaquePart, readOpaquePart } from '../parts.js';
import { describeUnreadable } from '../wording.js';
import { packEvidence } from './evidence.js';

export interface BundleRequest {
  /** A merged state; none for a thread that was never compacted. */
  state: StateRecord | undefined;
  /** None for a merge of several threads. */
  thread: Thread | undefined;
  title: string;
  purpose: string | undefined;
  pins: Pin[];
  /** False: each opaque part is replaced by a digest. */
  opaque: boolean;
  git: GitStatus | null;
  tree: Tree | undefined;
  /** The top folder that the thread knew, if the project has moved since. */
  formerRoot?: string;
  /** Tokens for the state, the messages and the digests. */
  budget: number;
}

/** About what the frame around a message or a turn will cost its receiver. */
const FRAME_BYTES = 70;
const MAX_FILES = 50;
const FRAMED = new RegExp(`^${FRAME_OPEN}([^"\\n]*)">\\n([^]*?)\\n${FRAME_CLOSE}$`, 'gm');
const VERBATIM_FIELD = /^(?:id|by|ref|request|commit|thread|compHash|encrypted_content)$/;
const NO_HISTORY: History = { earlier: [], later: [], messages: 0, omitted: { messages: 0, turns: 0 }, bytes: 0 };

/** Packs a state and its thread's history and evidence, masked. The same store and tree give the same bundle. */
export function packBundle(store: Store, request: BundleRequest): Bundle {
  const { state, thread, git, budget } = request;
  const given = state?.merge?.parts ?? [];
  const room = budget * BYTES_PER_TOKEN - byteLength(state?.text ?? '');
  if (room < 0) {
    const least = Math.ceil(byteLength(state?.text ?? '') / BYTES_PER_TOKEN);
    throw new UsageError(`A budget of ${budget} cannot hold the state, which needs ${least}. Raise --budget.`);
  }
  const opaque = given.filter((part) => part.kind === 'opaque');
  const work = thread && readWork(store, thread, { treeFor: () => request.tree });
  const standing = work ? renderWorkStatus(work, room * 0.15, 'first') : '';
  const plan = work ? renderPlan(work, room * 0.3) : '';
  const measurePin = ({ text }: Pin): number => byteLength(text) + FRAME_BYTES;
  const pins = selectPins(request.pins, room * 0.3, measurePin);
  const left = room - byteLength(standing + plan) - pins.reduce((sum, pin) => sum + measurePin(pin), 0);
  const history = work
    ? carryHistory(store, work, {
        at: findLastOwnPosition(store, work.thread, state),
        covered: coveredSpans(store, work.thread, given),
        bytes: opaque.length > 0 ? left * 0.7 : left,
        sizeOf: ({ record, shortened, repliedTo }) =>
          byteLength((shortened ?? record.text) + (repliedTo ?? '')) + FRAME_BYTES,
        overhead: FRAME_BYTES,
      })
    : NO_HISTORY;
  const messages = [...history.earlier, ...history.later].flatMap(({ message }) => message ?? []);
  const digestBytes = (left - history.bytes) / opaque.length;
  const whole = given.flatMap((part, index) => packPart(store, part, given[index - 1], thread, digestBytes));
  const { evidence, omitted: failures } = thread
    ? packEvidence(store, thread, request.tree, request.formerRoot)
    : { evidence: [], omitted: 0 };
  const dropped = request.opaque ? [] : opaque.map((part) => part.label);
  // Without its opaque parts, or with none at all, it is not the sender's state.
  const id = state && dropped.length === 0 ? state.id : recordId('bundle', state?.id ?? thread?.id ?? '');

  const content: Omit<Bundle, 'digest'> = {
    schemaVersion: BUNDLE_VERSION,
    kind: BUNDLE_KIND,
    origin: {
      host: thread?.host ?? null,
      thread: thread ? cleanName(thread.id) : null,
      title: request.title,
      cwd: thread?.cwd ? sanitize(thread.cwd) : null,
      activeAt: iso(thread?.activeAt ?? state?.at ?? null),
      git: git && {
        branch: git.branch && cleanName(git.branch),
        commit: git.commit,
        uncommitted: git.uncommitted.slice(0, MAX_FILES).map(sanitize),
        uncommittedCount: git.uncommitted.length,
      },
    },
    purpose: sanitize(request.purpose ?? '').trim() || null,
    state: { id, at: iso(state?.at ?? thread?.activeAt ?? null), sources: state?.merge?.sources ?? [] },
    parts: request.opaque ? whole : whole.map(withoutOpaque),
    standing: standing || undefined,
    plan: plan || undefined,
    pins: pins.length > 0 ? pins.map(packPin) : undefined,
    messages: messages.map(packMessage),
    before: history.earlier.flatMap(packTurn),
    since: history.later.flatMap(packTurn),
    evidence,
    omitted: {
      ...history.omitted,
      items: state?.merge?.omitted.length ?? 0,
      failures,
      pins: request.pins.length - pins.length || undefined,
      opaque: dropped,
    },
  };
  const masked = maskRepeats(content, [
    state?.text ?? '',
    ...messages.map(({ record }) => record.text),
    ...pins.map(({ text }) => text),
  ]);
  return { ...masked, digest: hashBundle(masked) };
}

function maskRepeats(content: Omit<Bundle, 'digest'>, sources: string[]): Omit<Bundle, 'digest'> {
  const mask = compileRepeatMask(sources);
  const json = JSON.stringify(content, (key, value: unknown) =>
    typeof value === 'string' && !VERBATIM_FIELD.test(key) ? mask(value) : value,
  );
  return JSON.parse(json) as Omit<Bundle, 'digest'>;
}

/** A text part becomes one bundle part per pair of memory tags, with the tags removed. The receiver adds its own. */
function packPart(
  store: Store,
  part: MergePart,
  previous: MergePart | undefined,
  ownThread: Thread | undefined,
  bytes: number,
): BundlePart[] {
  const { id } = part;
  if (part.kind === 'text') {
    return [...part.text.matchAll(FRAMED)].map(([, origin = '', body = '']) => {
      const cut = origin.lastIndexOf(' ');
      const text = sanitize(body).replace(new RegExp(`^${RECEIPT}$`, 'm'), '$& (at the sender)');
      const from = cleanName(origin.slice(0, Math.max(0, cut)));
      return { kind: 'text', id, from, label: cleanName(origin.slice(cut + 1)), text };
    });
  }
  const opaque = readOpaquePart(store, part, ownThread);
  const { at, provider, model, compHash } = opaque.record;
  const item = JSON.parse(opaque.item) as Extract<BundlePart, { kind: 'opaque' }>['item'];
  const windows = digestOpaquePart(store, opaque, previous, bytes);
  const name = { from: cleanName(opaque.from), label: opaque.label };
  return [{ kind: 'opaque', id, ...name, at: iso(at), masked: false, provider, model, compHash, windows, item }];
}

function withoutOpaque(part: BundlePart): BundlePart {
  const { id, from, label } = part;
  return part.kind === 'text' ? part : { kind: 'text', id, from, label, text: describeUnreadable(label, part.windows) };
}

function packPin(pin: Pin): BundlePin {
  return { id: pin.id, at: iso(pin.at), text: formatPinText(pin), by: pin.by };
}

function packTurn({ message, work }: CarriedTurn): Bundle['since'] {
  return message || work ? [{ request: message?.record.id ?? null, work }] : [];
}

function packMessage({ record, repliedTo, shortened }: UserMessage): BundleMessage {
  const text = sanitize(shortened ?? record.text);
  return { id: record.id, at: iso(record.at), text, repliedTo, shortened: shortened !== undefined || undefined };
}

function cleanName(text: string): string {
  return oneLine(sanitize(text), 500);
}
