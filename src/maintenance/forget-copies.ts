import fs from 'node:fs';
import path from 'node:path';
import type { Context } from '../context/context.js';
import { sanitize } from '../core/frame.js';
import { formatRef, threadName } from '../core/ids.js';
import type { MemoryRecord, ThreadKey } from '../core/records.js';
import type { Transcript } from '../hosts/host.js';
import { listFilesBelow } from '../io/files.js';
import { listPlaces } from '../store/entries.js';
import { findDerivedRecords, findRecordsQuoting, listRecordsWithBlob, receivedMerges } from '../store/mentions.js';
import { originalSize, recordByKey, type Stored } from '../store/records.js';
import type { Store } from '../store/store.js';
import { threadByKey } from '../store/threads.js';
import { stagedFiles } from '../threads/staged-files.js';
import { collapseSpaces, recordText, type Plan } from './forget-plan.js';
import { listDamagedStoreFiles } from './store-files.js';
import type { Forgotten } from './types.js';
import type { Wiping } from './wipe-secrets.js';

/** Shorter texts, such as "yes", occur everywhere, so they are not searched for. */
const MIN_SEARCHED_BYTES = 12;
/** A bundle may shorten a text, and so only its opening is looked for there. */
const OPENING_CHARACTERS = 160;

/** Lists the records, threads and files that will still contain the forgotten content after the plan is carried out. */
export function findRemainingCopies(
  context: Context,
  plan: Plan,
  transcripts: Transcript[],
  wiping: Wiping,
): Pick<Forgotten, 'merges' | 'clones' | 'forks' | 'copies' | 'files'> {
  const { store } = context;
  const ids = new Set([...plan.records.values()].map((each) => each.id));
  const duplicates = plan.named.flatMap((each) => findDuplicates(store, each));
  const others = [...new Set([...findDerivedRecords(store, ids), ...findQuotingMerges(store, plan), ...duplicates])]
    .filter((key) => !plan.records.has(key))
    .map((key) => recordByKey(store, key));
  const merges = others.filter(({ record }) => record.type === 'state' && (record.merge ?? record.made));
  const places = [...merges.map(({ key }) => key), ...wiping.holders].flatMap((key) => listPlaces(store, key));
  const affected = [...plan.threads.map((each) => each.thread), ...plan.touched];
  for (const place of places) affected.push(threadByKey(store, place.thread));
  const threads = new Map(affected.map((thread) => [thread.key, thread]));
  const listThreadFiles = ({ host, id }: ThreadKey): string[] => [
    ...stagedFiles(context, { host, id }),
    ...(transcripts.find((each) => each.host === host && each.id === id)?.files ?? []),
  ];
  const isRemoved = (key: number): boolean => plan.threads.some(({ thread }) => thread.key === key);
  const clones = [...threads.values()].filter(
    (thread) => (thread.cloneOf !== null || thread.kind === 'bundle') && !isRemoved(thread.key),
  );
  return {
    merges: merges.map(({ record }) => formatRef(record)),
    clones: clones.map((clone) => ({ host: clone.host, id: clone.id, path: listThreadFiles(clone).at(-1) ?? null })),
    forks: [...plan.shared].map(([key, records]) => {
      const { host, id } = threadByKey(store, key);
      return { host, id, records };
    }),
    copies: others.filter((each) => !merges.includes(each)).map(({ record }) => formatRef(record)),
    files: [
      ...[...threads.values()].filter((each) => !clones.includes(each)).flatMap(listThreadFiles),
      ...clones.flatMap((clone) =>
        stagedFiles(context, clone).filter((file) => file !== listThreadFiles(clone).at(-1)),
      ),
      ...listDamagedStoreFiles(context),
      ...findHandoffFiles(context, plan),
    ].filter((file) => !wiping.report.deleted.includes(file)),
  };
}

/** The merges made from bundles that quote a forgotten message. They lack its id, so they are found by text. */
function findQuotingMerges(store: Store, { records }: Plan): number[] {
  const merges = receivedMerges(store).filter(({ key }) => !records.has(key));
  if (merges.length === 0) return [];
  const openings = [...records.keys()]
    .flatMap((key) => relayedTexts(recordByKey(store, key).record))
    .map((text) => collapseSpaces(sanitize(text)).slice(0, OPENING_CHARACTERS))
    .filter((text) => text.length >= MIN_SEARCHED_BYTES);
  return merges.flatMap(({ key, text }) => {
    const held = collapseSpaces(text);
    return openings.some((opening) => held.includes(opening)) ? key : [];
  });
}

function relayedTexts(record: MemoryRecord): string[] {
  if (record.type === 'state')
    return (record.merge?.parts ?? []).flatMap((part) => (part.kind === 'text' && part.from ? part.text : []));
  const isFromUser =
    record.type === 'message'
      ? record.role === 'user'
      : record.type === 'note' && ['relayed', 'pin'].includes(record.kind);
  return isFromUser ? [recordText(record)] : [];
}

/** The handoff files in the store's folder that mention one of the forgotten refs, texts or threads. */
function findHandoffFiles({ home }: Context, { records, named, threads }: Plan): string[] {
  const refs = new Set([...records.values()].map(({ id }) => id.slice(0, 10)));
  const texts = [
    ...named.map(({ record }) => recordText(record).trim()).filter((text) => text.length >= MIN_SEARCHED_BYTES),
    ...threads.flatMap(({ thread }) => [threadName(thread), `"${thread.id}"`]),
  ];
  return listFilesBelow(path.join(home, 'handoffs'), 0).filter((file) => {
    const content = fs.readFileSync(file, 'utf8');
    const found = content.match(/(?<![0-9a-f])[0-9a-f]{10}/g) ?? [];
    return found.some((ref) => refs.has(ref)) || texts.some((text) => content.includes(text));
  });
}

/** The records that quote this one's text or have the same original. */
function findDuplicates(store: Store, stored: Stored): number[] {
  const { record, blob } = stored;
  const text = recordText(record).trim();
  const isSearchable =
    blob !== null && record.expiredAt === undefined && originalSize(store, stored) >= MIN_SEARCHED_BYTES;
  return [
    ...(text.length >= MIN_SEARCHED_BYTES ? findRecordsQuoting(store, text) : []),
    ...(isSearchable ? listRecordsWithBlob(store, blob) : []),
  ];
}
