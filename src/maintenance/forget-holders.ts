import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { displayable } from '../core/frame.js';
import { refOf, threadName } from '../core/ids.js';
import type { MemoryRecord, ThreadKey } from '../core/records.js';
import type { Transcript } from '../hosts/host.js';
import { filesBelow } from '../io/files.js';
import { placesOf } from '../store/entries.js';
import { madeFrom, quoting, receivedMerges, sharingOriginal } from '../store/mentions.js';
import { originalSize, recordByKey, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { stagedFiles } from '../threads/staged-files.js';
import { textIn, type Plan } from './forget-plan.js';
import { setAsideStores } from './store-files.js';
import type { Forgotten } from './types.js';
import type { Wiping } from './wipe-secrets.js';

/** Anything shorter, such as "yes", is everywhere and tells nothing. */
const TELLING_BYTES = 12;
/** A bundle may shorten a text, and so only its opening is looked for there. */
const OPENING_CHARACTERS = 160;

/** What will still hold the forgotten content once the plan is carried out. */
export function holdersOf(
  context: Context,
  plan: Plan,
  transcripts: Transcript[],
  wiping: Wiping,
): Pick<Forgotten, 'merges' | 'clones' | 'forks' | 'copies' | 'files'> {
  const { store } = context;
  const ids = new Set([...plan.records.values()].map((each) => each.id));
  const twins = plan.named.flatMap((each) => twinsOf(store, each));
  const others = [...new Set([...madeFrom(store, ids), ...relaying(store, plan), ...twins])]
    .filter((key) => !plan.records.has(key))
    .map((key) => recordByKey(store, key));
  const merges = others.filter(({ record }) => record.type === 'state' && (record.merge ?? record.made));
  const given = merges.flatMap(({ key }) => placesOf(store, key)).map((place) => threadByKey(store, place.thread));
  const wiped = wiping.holders.flatMap((key) => placesOf(store, key)).map((place) => threadByKey(store, place.thread));
  const threads = new Map(
    [...plan.threads.map((each) => each.thread), ...plan.touched, ...given, ...wiped].map((thread) => [
      thread.key,
      thread,
    ]),
  );
  const filesOf = ({ host, id }: ThreadKey): string[] => [
    ...stagedFiles(context, { host, id }),
    ...(transcripts.find((each) => each.host === host && each.id === id)?.files ?? []),
  ];
  const isRemoved = (key: number): boolean => plan.threads.some(({ thread }) => thread.key === key);
  const clones = [...threads.values()].filter(
    (thread) => (thread.cloneOf !== null || thread.kind === 'bundle') && !isRemoved(thread.key),
  );
  return {
    merges: merges.map(({ record }) => refOf(record)),
    clones: clones.map((clone) => ({ host: clone.host, id: clone.id, path: filesOf(clone).at(-1) ?? null })),
    forks: [...plan.shared].map(([key, records]) => {
      const { host, id } = threadByKey(store, key);
      return { host, id, records };
    }),
    copies: others.filter((each) => !merges.includes(each)).map(({ record }) => refOf(record)),
    files: [
      ...[...threads.values()].filter((each) => !clones.includes(each)).flatMap(filesOf),
      ...clones.flatMap((clone) => stagedFiles(context, clone).filter((file) => file !== filesOf(clone).at(-1))),
      ...setAsideStores(context).flatMap((file) => [file, `${file}-wal`].filter((each) => fs.existsSync(each))),
      ...keptHandoffs(context, plan),
    ].filter((file) => !wiping.report.deleted.includes(file)),
  };
}

/** A bundle's clone keeps the sender's words in its state, laid out anew and without the ids of their records. */
function relaying(store: Store, { records }: Plan): number[] {
  const merges = receivedMerges(store).filter(({ key }) => !records.has(key));
  if (merges.length === 0) return [];
  const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const openings = [...records.keys()]
    .flatMap((key) => relayedTexts(recordByKey(store, key).record))
    .map((text) => squeezed(displayable(text)).slice(0, OPENING_CHARACTERS))
    .filter((text) => text.length >= TELLING_BYTES);
  return merges.flatMap(({ key, text }) => {
    const held = squeezed(text);
    return openings.some((opening) => held.includes(opening)) ? key : [];
  });
}

function relayedTexts(record: MemoryRecord): string[] {
  if (record.type === 'state')
    return (record.merge?.parts ?? []).flatMap((part) => (part.kind === 'text' && part.from ? part.text : []));
  const isSaid =
    record.type === 'message' ? record.role === 'user' : record.type === 'note' && record.kind === 'relayed';
  return isSaid ? [textIn(record)] : [];
}

/** The handoffs that the MCP tool wrote into the store's folder, and that have one of the refs, texts or threads. */
function keptHandoffs({ home }: Context, { records, named, threads }: Plan): string[] {
  const refs = new Set([...records.values()].map(({ id }) => id.slice(0, 10)));
  const texts = [
    ...named.map(({ record }) => textIn(record).trim()).filter((text) => text.length >= TELLING_BYTES),
    ...threads.flatMap(({ thread }) => [threadName(thread), `"${thread.id}"`]),
  ];
  return filesBelow(path.join(home, 'handoffs'), 0).filter((file) => {
    const content = fs.readFileSync(file, 'utf8');
    const found = content.match(/(?<![0-9a-f])[0-9a-f]{10}/g) ?? [];
    return found.some((ref) => refs.has(ref)) || texts.some((text) => content.includes(text));
  });
}

/** The records that quote this one's text or have the same original. */
function twinsOf(store: Store, stored: Stored): number[] {
  const { record, blob } = stored;
  const text = textIn(record).trim();
  const telling = blob !== null && record.expiredAt === undefined && originalSize(store, stored) >= TELLING_BYTES;
  return [
    ...(text.length >= TELLING_BYTES ? quoting(store, text) : []),
    ...(telling ? sharingOriginal(store, blob) : []),
  ];
}
