import fs from 'node:fs';
import { configFile, readProjectBriefBudget } from '../context/config.js';
import type { Context } from '../context/context.js';
import { filterConfig } from '../context/filter-config.js';
import { errorMessage, MemoryctlError } from '../core/errors.js';
import { formatRef } from '../core/ids.js';
import { count, size } from '../core/tokens.js';
import { deriveStored } from '../import/derive-stored.js';
import { chosenModel, isDefault } from '../search/embedding/model-choice.js';
import { damagedModelFiles } from '../search/embedding/model-files.js';
import { modelsFolder, modelStatus } from '../search/embedding/store-model.js';
import { derive } from '../search/indexing/searchable.js';
import { checkStructure, countTotals, findDamagedBlobs, findDamagedRecords, isDamage } from '../store/damage.js';
import { concernsDerived, countStrayDerived, listPartlyIndexed } from '../store/derived-checks.js';
import { storeFile } from '../store/open.js';
import { recordByKey, type Derived } from '../store/records.js';
import { isUnwiped } from '../store/remove.js';
import type { Store } from '../store/store.js';
import { countUnembedded } from '../store/vectors.js';
import { rebuildIndexes, reindex, repairOriginals, repairRecords } from './repair.js';
import { salvage } from './salvage.js';
import { leftovers, listDamagedStores, storeBytes } from './store-files.js';
import type { Diagnosis, Problem } from './types.js';
import { wipeOrWarn } from './wipe-free-pages.js';

/** A note, or a problem. A problem may have a function for `--repair`, which returns what it did. */
export type Finding = (Problem & { repair?: () => string | Promise<string> }) | Diagnosis['notes'][number];

const REPAIR = 'memoryctl doctor --repair';
const MAX_REFS_SHOWN = 8;

/** The originals and the indexes are looked at only if the pages that hold them are intact. */
export function checkStore(context: Context): Finding[] {
  const file = storeFile(context.home);
  const damaged = (cause: string): Finding => ({
    area: 'database',
    problem: `${file} is damaged: ${cause}.`,
    fix: `${REPAIR} (keeps this file, and makes a new store from all that can be read of it and from the transcripts)`,
    repair: () => salvage(context),
  });
  try {
    const { store } = context;
    const findings = checkStructure(store);
    const serious = findings.find((finding) => !concernsDerived(finding));
    if (serious) return [damaged(serious)];
    const { threads, records, originals } = countTotals(store);
    const facts = [size(storeBytes(context)), count(threads, 'thread'), count(records, 'record')];
    return [
      { area: 'database', note: `${file}: ${facts.join(', ')}${store.durable ? '' : '; read-only here'}` },
      ...checkWiped(context),
      ...checkRecords(context),
      ...checkOriginals(context, originals),
      ...checkIndexes(context, findings[0]),
    ];
  } catch (error) {
    if (isDamage(error)) return [damaged(errorMessage((error as Error).cause ?? error))];
    if (!(error instanceof MemoryctlError)) throw error;
    return [{ area: 'database', problem: error.problem, fix: error.fix ?? '' }];
  }
}

export function checkFiles(context: Context): Finding[] {
  const own = ['', '-wal', '-shm'].map((suffix) => storeFile(context.home) + suffix);
  const modeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.mode ?? 0;
  const open = process.platform === 'win32' ? [] : own.filter((file) => modeOf(file) & 0o077);
  const repair = (): string => {
    for (const file of open) fs.chmodSync(file, 0o600);
    return "Made the store's files private.";
  };
  const problem = `Other users may read or write ${open.join(', ')}.`;
  const left = leftovers(context).length;
  const notes = listDamagedStores(context).map((file) => `${file} is a damaged store; delete it if nothing is missing`);
  if (left > 0) notes.unshift(`${count(left, 'temporary file')} of interrupted commands, which memoryctl gc removes`);
  const problems: Finding[] = open.length > 0 ? [{ area: 'files', problem, fix: REPAIR, repair }] : [];
  return [...problems, ...notes.map((note): Finding => ({ area: 'files', note }))];
}

export function checkConfig(context: Context): Finding[] {
  const findings: Finding[] = [];
  const warn = (message: string): void =>
    void findings.push({
      area: 'config',
      problem: message.split('\n', 1)[0] ?? '',
      fix: `Correct ${configFile(context)}. Until then the defaults are used.`,
    });
  const watched = Object.create(context, { warn: { value: warn } }) as Context;
  filterConfig(watched);
  if (findings.length === 0) readProjectBriefBudget(watched);
  return findings;
}

export function checkModel(context: Context): Finding[] {
  const status = modelStatus(context);
  if (status === 'off') return [{ area: 'model', note: 'not used, since MEMORYCTL_EMBED is off' }];
  const model = chosenModel(context.store);
  if (!isDefault(model)) {
    if (status === 'ready') return [{ area: 'model', note: `${model.name}, chosen with embed --model` }];
    const problem = `The files of the chosen model, ${model.name}, are gone or have changed.`;
    return [{ area: 'model', problem, fix: 'memoryctl embed --model, with that model or with default' }];
  }
  const damaged = damagedModelFiles(modelsFolder(context));
  if (damaged.length === 0) {
    const missing = 'not downloaded yet; the first search or memoryctl embed gets it';
    return [{ area: 'model', note: status === 'ready' ? `${model.name} matches its checksums` : missing }];
  }
  return damaged.map((file) => ({
    area: 'model',
    problem: `${file} is incomplete or damaged.`,
    fix: `${REPAIR}, then memoryctl embed`,
    repair() {
      fs.rmSync(file);
      return `Deleted ${file}. The next search or memoryctl embed downloads the model again.`;
    },
  }));
}

function checkWiped(context: Context): Finding[] {
  if (!isUnwiped(context.store)) return [];
  const problem = "A forget or gc was interrupted, so what it removed may still be in the store's free pages.";
  const repair = (): string => (wipeOrWarn(context) ? 'Wiped the free pages.' : '');
  return [{ area: 'database', problem, fix: 'memoryctl gc', repair }];
}

function checkOriginals(context: Context, originals: number): Finding[] {
  const { store } = context;
  const damaged = findDamagedBlobs(store, (done, total) => context.progress({ task: 'check', done, total }));
  if (damaged.length === 0) return [{ area: 'originals', note: `${count(originals, 'checksum')} verified` }];
  const keys = damaged.flatMap((blob) => blob.records);
  const { list, fix } = describeDamaged(store, keys);
  const problem = `The original of ${list} is damaged.`;
  return [{ area: 'originals', problem, fix, repair: () => repairOriginals(context, damaged) }];
}

function checkRecords(context: Context): Finding[] {
  const keys = findDamagedRecords(context.store);
  if (keys.length === 0) return [];
  const { list, fix } = describeDamaged(context.store, keys);
  const problem = `The text or details of ${list} have changed since they were stored.`;
  return [{ area: 'originals', problem, fix, repair: () => repairRecords(context, keys) }];
}

function describeDamaged(store: Store, keys: number[]): { list: string; fix: string } {
  const refs = keys.slice(0, MAX_REFS_SHOWN).map((key) => formatRef(recordByKey(store, key).record));
  const more = keys.length > refs.length ? ` and ${keys.length - refs.length} more` : '';
  return {
    list: `${refs.join(', ')}${more}`,
    fix: `${REPAIR} (if a transcript still has it), else memoryctl import <backup>, else memoryctl forget ${refs.join(' ')}`,
  };
}

function checkIndexes(context: Context, finding: string | undefined): Finding[] {
  const { store } = context;
  const repair = (): Promise<string> => rebuildIndexes(context);
  const broken = (cause: string): Finding[] => [
    { area: 'index', problem: `The search index is damaged: ${cause}.`, fix: REPAIR, repair },
  ];
  if (finding) return broken(finding);
  try {
    const strays = countStrayDerived(store, chosenModel(store).dimensions);
    if (strays > 0) return broken(`${count(strays, 'row')} of it match no record`);
    const missing = findUnindexed(store);
    if (missing.length > 0) {
      const problem = `The search index lacks ${count(missing.length, 'record')}.`;
      return [{ area: 'index', problem, fix: REPAIR, repair: () => reindex(context, missing) }];
    }
    const pending = countUnembedded(store);
    return [{ area: 'index', note: `complete${pending > 0 ? `; ${count(pending, 'record')} not embedded yet` : ''}` }];
  } catch (error) {
    if (!isDamage(error)) throw error;
    return broken(errorMessage(error));
  }
}

function findUnindexed(store: Store): number[] {
  return listPartlyIndexed(store).flatMap(({ key, hasWords, hasVectors }) => {
    const lacks = ({ words, urgency }: Derived): boolean => (words && !hasWords) || (urgency !== null && !hasVectors);
    const stored = recordByKey(store, key);
    // The record alone nearly always settles it, which spares reading its original.
    return lacks(derive(stored.record)) && lacks(deriveStored(store, stored)) ? [key] : [];
  });
}
