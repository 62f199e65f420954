import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import type { CloneItem, ClonePlan, ContextItem } from '../../core/clone.js';
import { ignoreErrors } from '../../core/errors.js';
import type { ImportEvent } from '../../core/events.js';
import { int, obj, objects, str, extractText, tryParse, type Json } from '../../core/json.js';
import type { Environment } from '../../core/options.js';
import { isCompactionItem } from '../../core/state.js';
import { listFolder } from '../../io/files.js';
import type { CloneFormat } from '../host.js';
import { readRecords } from '../lines.js';
import { readCopiedPart, isMarker, buildMarker } from '../marker.js';
import type { Session } from './session.js';

/**
 * The marker is the `message` of the `compacted` record. Codex ignores that text when there is a
 * `replacement_history`, yet keeps it through forks and migration, which drop unknown keys and records.
 */
const MARKER_PREFIX = 'memoryctl clone: ';

export const codexClones: CloneFormat = {
  readsOpaque: true,
  defaultProvider,
  buildPath,
  canResume: (file) => !file.includes(`${path.sep}archived_sessions${path.sep}`),
  lines,
  load,
  resume: (plan) => `codex resume ${plan.id}`,
};

/** The events for a `compacted` record that memoryctl wrote; undefined for any other. */
export function readClone(session: Session, payload: Json): Iterable<ImportEvent> | undefined {
  const message = str(payload.message) ?? '';
  const marker = message.startsWith(MARKER_PREFIX) ? tryParse(message.slice(MARKER_PREFIX.length)) : undefined;
  if (!isMarker(marker)) return undefined;
  const contents = readContextItems(objects(payload.replacement_history)).map((each) =>
    each.kind === 'text' ? each.text : each.item,
  );
  session.echoes = int(marker.echoes) ?? 0;
  return readCopiedPart(marker, { host: 'codex', id: session.thread }, contents);
}

/** Codex refuses to resume a thread under another provider than the one that it names. */
function defaultProvider(home: string): string {
  const config = readConfig(home);
  const profile = obj(obj(config.profiles)[str(config.profile) ?? '']);
  return str(profile.model_provider) ?? str(config.model_provider) ?? 'openai';
}

/** Whether Codex has a database of its threads. One that it creates later starts with every rollout that is there. */
export function hasThreadIndex(home: string, env: Environment): boolean {
  const isElsewhere = Boolean(env.CODEX_SQLITE_HOME || readConfig(home).sqlite_home);
  return isElsewhere || listFolder(home).some(({ name }) => /^state(?:_\d+)?\.sqlite$/.test(name));
}

function readConfig(home: string): Json {
  return obj(ignoreErrors(() => parse(fs.readFileSync(path.join(home, 'config.toml'), 'utf8'))));
}

function buildPath(home: string, plan: ClonePlan): string {
  const time = new Date(plan.at).toISOString().slice(0, 19);
  const name = `rollout-${time.replaceAll(':', '-')}-${plan.id}.jsonl`;
  return path.join(home, 'sessions', ...time.slice(0, 10).split('-'), name);
}

function lines(plan: ClonePlan): Json[] {
  const timestamp = new Date(plan.at).toISOString();
  const line = (type: string, payload: Json): Json => ({ timestamp, type, payload });
  // Codex displays only events, and hides a thread that has none from its resume picker.
  const said = plan.items.flatMap((each) => (each.role === 'user' ? [each.text] : []));
  const echoes = said.length > 0 ? said : [plan.title];
  const meta = {
    id: plan.id,
    timestamp,
    cwd: plan.cwd,
    originator: 'memoryctl',
    cli_version: '0.0.0',
    source: 'cli',
    model_provider: plan.provider,
  };
  const compacted = {
    message: MARKER_PREFIX + JSON.stringify({ ...buildMarker(plan), echoes: echoes.length }),
    replacement_history: plan.items.map(inputItem),
    window_number: plan.window ?? undefined,
  };
  return [
    line('session_meta', meta),
    line('compacted', compacted),
    ...echoes.map((message) => line('event_msg', { type: 'user_message', message })),
  ];
}

export function inputItem(each: CloneItem): Json {
  if (each.role === 'opaque') return obj(JSON.parse(each.item));
  return { type: 'message', role: 'user', content: [{ type: 'input_text', text: each.text }] };
}

/** The last `replacement_history` and the items after it. Like Codex, this skips malformed records. */
function load(file: string): ContextItem[] {
  let context: ContextItem[] = [];
  let described = false;
  for (const { type, timestamp, payload: given } of readRecords(file)) {
    if (typeof timestamp !== 'string') continue;
    const payload = obj(given);
    if (type === 'session_meta')
      described ||= [payload.id, payload.cwd, payload.model_provider].every((each) => typeof each === 'string');
    if (type === 'response_item') context.push(...readContextItems([payload]));
    if (type === 'compacted' && typeof payload.message === 'string')
      context = readContextItems(objects(payload.replacement_history));
  }
  return described ? context : [];
}

function readContextItems(items: Json[]): ContextItem[] {
  return items.flatMap((item): ContextItem[] => {
    if (isCompactionItem(item))
      return str(item.encrypted_content) ? [{ kind: 'opaque', item: JSON.stringify(item) }] : [];
    return item.type === 'message' ? [{ kind: 'text', text: extractText(item.content) }] : [];
  });
}
