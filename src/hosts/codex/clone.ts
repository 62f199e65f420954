import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import type { CloneItem, ClonePlan, ContextItem } from '../../core/clone.js';
import { obj, objects, str, textOf, type Json } from '../../core/json.js';
import { isCompactionItem } from '../../core/state.js';
import { readJsonLines } from '../../io/json-lines.js';
import type { CloneFormat } from '../host.js';
import { markerOf } from '../marker.js';

export const codexClones: CloneFormat = {
  readsOpaque: true,
  defaultProvider,
  pathOf,
  canResume: (file) => !file.includes(`${path.sep}archived_sessions${path.sep}`),
  lines,
  load,
  resume: (plan) => `codex resume ${plan.id}`,
};

/** The text or item of each model input on one line of a clone. */
export function contentsOf(record: Json): string[] {
  return itemsOn(record).map((each) => (each.kind === 'text' ? each.text : each.item));
}

/** Codex refuses to resume a thread under another provider than the one that it names. */
function defaultProvider(home: string): string {
  try {
    const config = parse(fs.readFileSync(path.join(home, 'config.toml'), 'utf8'));
    const profile = obj(obj(config.profiles)[str(config.profile) ?? '']);
    return str(profile.model_provider) ?? str(config.model_provider) ?? 'openai';
  } catch {
    return 'openai';
  }
}

function pathOf(home: string, plan: ClonePlan): string {
  const time = new Date(plan.at).toISOString().slice(0, 19);
  const name = `rollout-${time.replaceAll(':', '-')}-${plan.id}.jsonl`;
  return path.join(home, 'sessions', ...time.slice(0, 10).split('-'), name);
}

function lines(plan: ClonePlan): Json[] {
  const timestamp = new Date(plan.at).toISOString();
  const line = (type: string, payload: Json): Json => ({ timestamp, type, payload });
  // Events are what the terminal shows. A thread with none is left out of the picker.
  const shown = plan.items.flatMap((each) => (each.role === 'user' ? [each.text] : []));
  const events = (shown.length > 0 ? shown : [plan.title]).map((message) =>
    line('event_msg', { type: 'user_message', message }),
  );
  const items = plan.items.map(inputItem);
  // Only a `compacted` record can tell Codex where to count on from, but versions that do not count cannot read one.
  const history =
    plan.window === null
      ? items.map((item) => line('response_item', item))
      : [line('compacted', { message: '', replacement_history: items, window_number: plan.window })];
  const meta = {
    id: plan.id,
    timestamp,
    cwd: plan.cwd,
    originator: 'memoryctl',
    cli_version: '0.0.0',
    source: 'cli',
    model_provider: plan.provider,
    memoryctl: markerOf(plan, 1 + events.length + history.length),
  };
  return [line('session_meta', meta), ...events, ...history];
}

function inputItem(each: CloneItem): Json {
  if (each.role === 'opaque') return obj(JSON.parse(each.item));
  return { type: 'message', role: 'user', content: [{ type: 'input_text', text: each.text }] };
}

/** The last `replacement_history` and the items after it. Like Codex, this passes over malformed records. */
function load(file: string): ContextItem[] {
  let context: ContextItem[] = [];
  let described = false;
  for (const line of readJsonLines(file)) {
    if (line.type !== 'value' || typeof line.value.timestamp !== 'string') continue;
    const { id, cwd, model_provider: provider, message } = obj(line.value.payload);
    if (line.value.type === 'session_meta') described ||= [id, cwd, provider].every((each) => typeof each === 'string');
    if (line.value.type !== 'compacted') context.push(...itemsOn(line.value));
    else if (typeof message === 'string') context = itemsOn(line.value);
  }
  return described ? context : [];
}

function itemsOn(record: Json): ContextItem[] {
  const payload = obj(record.payload);
  const items = record.type === 'response_item' ? [payload] : objects(payload.replacement_history);
  return items.flatMap((item): ContextItem[] => {
    if (isCompactionItem(item))
      return str(item.encrypted_content) ? [{ kind: 'opaque', item: JSON.stringify(item) }] : [];
    return item.type === 'message' ? [{ kind: 'text', text: textOf(item.content) }] : [];
  });
}
