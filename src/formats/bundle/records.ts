import path from 'node:path';
import { HANDOFF_TITLE } from '../../core/clone.js';
import type { ImportEvent, RecordEvent } from '../../core/events.js';
import { frame, stripControls } from '../../core/frame.js';
import { recordId, threadName } from '../../core/ids.js';
import { BUNDLE_HOST, type MergePart, type NoteRecord, type StateRecord } from '../../core/records.js';
import { opaqueState, textState } from '../../core/state.js';
import { parseTime } from '../../core/time.js';
import { byteLength, oneLine } from '../../core/tokens.js';
import type { Bundle, BundleEvidence, BundleMessage, BundlePart, BundlePin, BundleTurn } from './schema.js';

type OpaquePart = Extract<BundlePart, { kind: 'opaque' }>;

/** A bundle as a thread of the project at `root`. Its messages become notes, since this store's user did not write them. */
export function bundleEvents(bundle: Bundle, root: string): ImportEvent[] {
  const at = parseTime(bundle.origin.activeAt);
  const note = (text: string, kind: NoteRecord['kind'] = 'relayed', files?: string[]): RecordEvent[] => {
    const id = recordId('bundle', bundle.digest, kind, text);
    return text ? [{ type: 'record', record: { type: 'note', kind, id, at, text, files } }] : [];
  };
  const { host, thread } = bundle.origin;
  const messages = new Map(bundle.messages.map((message) => [message.id, message]));
  const turnEvents = ({ request, work }: BundleTurn): RecordEvent[] => [
    ...messageEvent(messages.get(request ?? '')),
    ...note(work),
  ];
  const opaqueEvents = (part: OpaquePart): RecordEvent[] => [
    ...note(part.windows),
    { type: 'record', record: buildOpaqueState(part), original: JSON.stringify(part.item) },
  ];
  return [
    {
      type: 'thread',
      host: BUNDLE_HOST,
      id: recordId(bundle.digest, root).slice(0, 8),
      cwd: root,
      title: formatBundleTitle(bundle),
      sender: host === null || thread === null ? undefined : { host, id: thread },
    },
    ...note(formatBundleTitle(bundle, Infinity)),
    ...note(bundle.plan ?? ''),
    ...(bundle.pins ?? []).flatMap(pinEvent),
    ...earlierTurns(bundle).flatMap(turnEvents),
    ...bundle.parts.filter((part) => part.kind === 'opaque').flatMap(opaqueEvents),
    { type: 'record', record: buildBundleState(bundle) },
    ...bundle.since.flatMap(turnEvents),
    ...bundle.evidence.flatMap((each) => [
      commandEvent(each, root),
      ...(each.editedSince.length > 0
        ? note(`Edited ${each.editedSince.join(', ')}, after ${each.id.slice(0, 10)}`, 'edit', each.editedSince)
        : []),
    ]),
  ];
}

/** `codex 7f3a91c2`. */
export function formatSender({ origin: { host, thread } }: Bundle): string {
  return host === null || thread === null ? 'several threads' : oneLine(threadName({ host, id: thread }), 100);
}

export function formatBundleTitle(bundle: Bundle, bytes = 160): string {
  const about = bundle.purpose ?? bundle.origin.title;
  return oneLine(stripControls(`${HANDOFF_TITLE}${formatSender(bundle)}${about && `: ${about}`}`), bytes);
}

/** The turns before the state. If the bundle has no `before`, each earlier message becomes a turn of its own. */
export function earlierTurns({ messages, before, since }: Bundle): BundleTurn[] {
  const later = new Set(since.map((turn) => turn.request));
  return before ?? messages.filter(({ id }) => !later.has(id)).map(({ id }) => ({ request: id, work: '' }));
}

/** The bundle's merged state. Its `<memory>` tags are added here, so that the bundle's text cannot close one. */
export function buildBundleState({ state, parts: given }: Bundle): StateRecord {
  const parts = given.map(({ id, label, ...part }): MergePart => {
    if (part.kind === 'opaque') return { kind: 'opaque', id, label, bytes: byteLength(part.item.encrypted_content) };
    const text = frame(`${part.from} ${label}`.trim(), part.text);
    return { kind: 'text', id, label, from: cleanSenderName(part.from), text };
  });
  const text = parts.flatMap((part) => (part.kind === 'text' ? part.text : [])).join('\n');
  const sources = state.sources.filter((id) => id !== state.id);
  const merge = { leaves: sources, sources, parts, budget: 0, restored: 0, omitted: [], received: true };
  return { ...textState(text), kind: 'merged', id: state.id, at: parseTime(state.at), merge, copy: true };
}

export function buildOpaqueState({ id, at, from, label, item, provider, model, compHash }: OpaquePart): StateRecord {
  const window = /^n\d{1,9}$/.test(label) ? Number(label.slice(1)) : undefined;
  return {
    ...opaqueState(item.encrypted_content),
    id,
    at: parseTime(at),
    window,
    from: cleanSenderName(from),
    provider,
    model,
    compHash,
    copy: true,
  };
}

function cleanSenderName(from: string): string {
  return oneLine(stripControls(from), 100);
}

function messageEvent(message: BundleMessage | undefined): RecordEvent[] {
  if (!message) return [];
  const { id, at, text, repliedTo } = message;
  const withReply = repliedTo ? `${text} (${repliedTo})` : text;
  return [
    { type: 'record', record: { type: 'note', kind: 'relayed', id, at: parseTime(at), text: withReply, copy: true } },
  ];
}

function pinEvent({ id, at, text, by }: BundlePin): RecordEvent[] {
  return messageEvent({ id, at, text: `Pinned by the sender's ${by}: ${text}` });
}

function commandEvent(
  { id, at, command, exitCode, failed, folder, tree, output }: BundleEvidence,
  root: string,
): RecordEvent {
  const snapshot = tree && { root, branch: tree.branch, digest: tree.digest, files: tree.files, moved: tree.moved };
  const record = {
    type: 'command' as const,
    id,
    at: parseTime(at),
    command,
    exitCode,
    failed: (failed && exitCode === null) || undefined,
    cwd: path.join(root, folder),
    tree: snapshot ?? undefined,
    copy: true,
  };
  return { type: 'record', record, original: output };
}
