import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import stableStringify from 'fast-json-stable-stringify';
import { ReadOnlyError, type Context } from '../../context/context.js';
import { CLONE_TITLE, contextOf, type ClonePlan } from '../../core/clone.js';
import { codeOf, MemoryctlError, UsageError } from '../../core/errors.js';
import { sha256, uuidFrom } from '../../core/ids.js';
import { BUNDLE_HOST, type StateRecord } from '../../core/records.js';
import { oneLine } from '../../core/tokens.js';
import { resolveHome, type CloneFormat, type Host, type Surroundings } from '../../hosts/host.js';
import { HOSTS } from '../../hosts/index.js';
import { emptyResult } from '../../import/importer.js';
import { linkThreads } from '../../import/link.js';
import { importTranscripts } from '../../import/transcripts.js';
import { writeVerified } from '../../io/files.js';
import { describeStates } from '../../states/selector.js';
import { listAncestorHosts } from '../../store/ancestors.js';
import { isForgotten, liftTombstone, threadTombstoneId } from '../../store/forgotten.js';
import { historyOf, statesOf } from '../../store/history.js';
import { positionIn } from '../../store/positions.js';
import { findThread, type Thread } from '../../store/threads.js';
import { dropReading } from '../../store/transcripts.js';
import { handleOf, titleOf } from '../../threads/names.js';
import { holdersOf } from '../../threads/selectors.js';
import { keepMerge } from '../thread-memory.js';
import type { Clone, CloneOptions } from '../types.js';
import { cloneContent, stateGuest, type Guest } from './items.js';
import { compileCloneMask, maskItems, maskState } from './mask.js';
import { stateOfCast, type Cast } from './sources.js';

export interface CloneJob {
  cast: Cast;
  /** When the guest is a bundle: its layout, its title, and what imports it once the clone is known to fit. */
  received?: { guest: Guest; title: string; receive(): void };
  host: Host;
  options: Pick<CloneOptions, 'cloneBudget' | 'unmasked'>;
}

/** Under the 64,000 tokens of user messages that a Codex compaction keeps. */
const DEFAULT_BUDGET = 60_000;

/** Writes a new native thread, or finds the same one unused from an earlier run. */
export function writeClone(context: Context, { cast, received, host, options }: CloneJob): Clone {
  const { store } = context;
  const { clones } = host;
  const home = resolveHome(host, context);
  const thread = cast.own?.thread;
  const { items: whole, carried } = cloneContent(store, {
    own: cast.own ? { ...cast.own, handle: handleOf(store, cast.own.thread) } : null,
    guest: received?.guest ?? (cast.guest ? stateGuest(store, cast.guest) : null),
    readsOpaque: clones.readsOpaque,
    budget: options.cloneBudget ?? DEFAULT_BUDGET,
  });
  received?.receive();
  const state = stateOfCast(context, cast);
  const masked = !options.unmasked && leavesItsHost(context, cast, host);
  const mask = compileCloneMask(masked ? whole : []);
  const items = masked ? maskItems(whole, mask) : whole;
  // The store keeps the original, so the masked copy in the clone's file is not taken for it.
  if (masked) keepMerge(context, state);
  const through = thread && historyOf(store, thread.key, { limit: 1, last: true })[0]?.record.id;
  const title = thread && titleOf(store, thread).replace(CLONE_TITLE, '');
  const around = { env: context.env, cwd: (!received && thread?.cwd) || context.cwd };
  const content = {
    cwd: around.cwd,
    title: received && !thread ? received.title : oneLine(CLONE_TITLE + (title || 'merged memory'), 80),
    provider: (thread?.host === host.name && thread.provider) || clones.defaultProvider?.(home, around),
    window: (thread && statesOf(store, thread.key).findLast(({ number }) => number !== null)?.number) ?? null,
    state: masked ? maskState(state, mask) : state,
    source: thread && through ? { thread: { host: thread.host, id: thread.id }, through } : null,
    items,
  };
  const expected = contextOf(items);
  const isIntact = (file: string): boolean => isDeepStrictEqual(clones.load(file), expected);
  const identity = sha256(
    stableStringify([host.name, state.id, content.source ?? content.cwd, content.provider, expected]),
  );
  const existing = new Map(host.discover(home, around).map((transcript) => [transcript.id, transcript.files]));

  for (let attempt = 0; ; attempt++) {
    const uuid = uuidFrom('clone', identity, attempt);
    const plan: ClonePlan = { ...content, id: clones.idFrom?.(uuid) ?? uuid, at: Date.now() };
    const staged = clones.staged?.(home, plan.id);
    const [found, ...more] = staged ? [staged] : (existing.get(plan.id) ?? []);
    if (findThread(store, { host: host.name, id: plan.id })?.unused === 0) continue;
    if (isForgotten(store, threadTombstoneId({ host: host.name, id: plan.id }))) continue;
    if (found && (more.length > 0 || !clones.canResume(found, around) || !isIntact(found))) continue;
    const file = found ?? clones.pathOf(home, plan, around);
    if (!found) write(clones, plan, around, file, isIntact);
    // A merge that was forgotten and is now made again is wanted after all.
    if (!received && liftTombstone(store, state.id)) dropReading(store, { host: host.name, id: plan.id });
    importTranscripts(context, [{ host: host.name, id: plan.id, files: [file] }], emptyResult(), {
      attach: !thread || received !== undefined,
      onWarning: () => {},
    });
    linkThreads(store);
    if (thread && cast.own?.state) warnOfLaterStates(context, thread, cast.own.state);
    if (!fs.existsSync(plan.cwd))
      context.warn(
        `The thread's folder ${plan.cwd} is not here. To go on in another, hand it off and clone the bundle there.`,
      );
    if (carried.digested.length > 0) {
      context.warn(
        `${host.title} cannot read the encrypted ${carried.digested.join(', ')}, and gets a digest of the turns before instead.`,
      );
    }
    return {
      host: host.name,
      id: plan.id,
      path: file,
      resume: clones.resume(plan, context.cwd, context.env),
      reused: found !== undefined,
      masked,
      ...carried,
      continues: thread ? { host: thread.host, id: thread.id } : null,
    };
  }
}

/** Whether the clone would show one vendor what was said to another. A bundle's text is masked already. */
function leavesItsHost({ store }: Context, { own, guest }: Cast, host: Host): boolean {
  const sources = [own?.state, guest].flatMap((state) => state?.merge?.sources ?? []);
  const threads = [own?.thread ?? [], sources.flatMap((id) => holdersOf(store, id).slice(0, 1))].flat();
  return [...new Set(threads.map(({ key }) => key))]
    .flatMap((key) => listAncestorHosts(store, key))
    .some((name) => name !== host.name && name !== BUNDLE_HOST);
}

export function noHost(what: string): UsageError {
  const choices = HOSTS.map((host) => `--to ${host.name}`).join(', ');
  return new UsageError(`${what} does not come from one thread of a host. Say which host gets the clone: ${choices}`);
}

function warnOfLaterStates(context: Context, thread: Thread, state: StateRecord): void {
  const at = positionIn(context.store, thread, state.merge?.sources.at(-1));
  const later = statesOf(context.store, thread.key).filter(
    (each) => each.number !== null && each.position > at && each.state.kind !== 'unreadable',
  );
  if (later.length === 0) return;
  context.warn(
    `The clone has the turns after its state only in short, and not ${describeStates(later)}. To carry those too, merge through latest.`,
  );
}

/** A host skips a malformed record in silence, so the file is read back before it gets its name. */
function write(
  clones: CloneFormat,
  plan: ClonePlan,
  around: Surroundings,
  file: string,
  isIntact: (file: string) => boolean,
): void {
  const lines = clones.lines(plan, around).map((line) => `${JSON.stringify(line)}\n`);
  try {
    clones.prepare?.(file, plan);
    writeVerified(file, lines.join(''), (written) => {
      if (!isIntact(written))
        throw new MemoryctlError(`The clone did not read back as it was written, so ${file} was not created.`);
    });
  } catch (error) {
    throw ['EROFS', 'EACCES', 'EPERM'].includes(codeOf(error)) ? new ReadOnlyError(path.dirname(file)) : error;
  }
}
