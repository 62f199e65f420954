import fs from 'node:fs';
import path from 'node:path';
import type { ClonePlan, ContextItem } from '../../core/clone.js';
import { recordId } from '../../core/ids.js';
import { str, type Json } from '../../core/json.js';
import { CLOSING_REPLY, listTextItems, buildResumeCommand } from '../clones.js';
import type { CloneFormat } from '../host.js';
import { buildMarker } from '../marker.js';
import { isExport, isExportV2, openExport } from './export.js';
import { dataFolder, isVersion2 } from './files.js';
import { defaultModel } from './model.js';

/** The version of OpenCode 1 whose export a clone imitates. */
const VERSION = '1.19.5';
const AGENT = 'build';
const NO_USAGE = { cost: 0, tokens: { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } } };

/** memoryctl never writes to OpenCode's database. A clone is an export, and importing it twice adds nothing. */
export const opencodeClones: CloneFormat = {
  readsOpaque: false,
  formatId: (uuid) => `ses_${uuid.replaceAll('-', '').slice(0, 26)}`,
  defaultProvider: defaultModel,
  buildPath: (home, { id }) => stagedPath(home, id),
  staged,
  canResume: (file, { env }) => isExport(file) && isExportV2(file) === isVersion2(env),
  lines: (plan, { env }) => [isVersion2(env) ? buildExportV2(plan) : buildExportV1(plan)],
  load,
  // `opencode import` assigns the session to the folder that it is run in.
  resume: ({ id, cwd }, from, env) => {
    const file = staged(path.resolve(from, dataFolder(env)), id);
    const importing = file ? [['opencode', ...(isVersion2(env) ? ['session'] : []), 'import', file]] : [];
    return buildResumeCommand(cwd, from, ...importing, ['opencode', '-s', id]);
  },
};

function staged(home: string, id: string): string | undefined {
  return fs.existsSync(stagedPath(home, id)) ? stagedPath(home, id) : undefined;
}

function stagedPath(home: string, id: string): string {
  return path.join(home, 'memoryctl', `${id}.json`);
}

/** There is no compaction in it, since OpenCode would move that summary in front of the user's messages. */
function buildExportV1(plan: ClonePlan): Json {
  const { id: sessionID, cwd, at } = plan;
  const [providerID, ...model] = (plan.provider ?? '').split('/');
  const modelID = model.join('/');
  const texts = listTextItems(plan);
  const timeAt = (index: number): number => at - texts.length + index;
  const message = (index: number, info: Json, part: Json): Json => {
    const id = buildId('msg', timeAt(index), sessionID);
    return {
      info: { id, sessionID, agent: AGENT, time: { created: timeAt(index) }, ...info },
      parts: [{ id: buildId('prt', timeAt(index), sessionID), sessionID, messageID: id, type: 'text', ...part }],
    };
  };
  const reply = {
    role: 'assistant',
    parentID: buildId('msg', at - 1, sessionID),
    time: { created: at, completed: at },
    finish: 'stop',
    mode: AGENT,
    providerID,
    modelID,
    path: { cwd, root: cwd },
    ...NO_USAGE,
  };
  const time = { created: timeAt(0), updated: at };
  return {
    info: {
      id: sessionID,
      slug: 'restored',
      projectID: 'global',
      directory: cwd,
      title: plan.title,
      version: VERSION,
      time,
    },
    messages: [
      ...texts.map(({ role, text }, index) =>
        message(
          index,
          { role: 'user', model: { providerID, modelID } },
          { text, synthetic: role !== 'user' || undefined, metadata: buildMetadata(plan, index) },
        ),
      ),
      message(texts.length, reply, { text: CLOSING_REPLY }),
    ],
  };
}

/** The session names no model, so OpenCode 2 goes on with the user's default. */
function buildExportV2(plan: ClonePlan): Json {
  const { id, cwd, at, title } = plan;
  const [providerID, ...model] = (plan.provider ?? '').split('/');
  const texts = listTextItems(plan);
  const start = at - texts.length;
  const inputs = texts.map(({ role, text }, index) => ({
    id: buildId('msg', start + index, id),
    type: role === 'user' ? 'user' : 'synthetic',
    time: { created: start + index },
    text,
    metadata: buildMetadata(plan, index),
  }));
  const reply = {
    id: buildId('msg', at, id),
    type: 'assistant',
    time: { created: at, completed: at },
    agent: AGENT,
    model: { providerID, id: model.join('/') },
    content: [{ type: 'text', text: CLOSING_REPLY }],
    finish: 'stop',
  };
  const time = { created: start, updated: at };
  return {
    info: { id, projectID: 'global', location: { directory: cwd }, title, time, ...NO_USAGE },
    messages: [...inputs, reply],
  };
}

/** An import drops fields that it does not know, and a reply's metadata would go to the provider. */
function buildMetadata(plan: ClonePlan, index: number): Json {
  return { memoryctl: index === 0 ? buildMarker(plan) : true };
}

/** OpenCode's ids sort by time: the low 48 bits of 4096 times the milliseconds, then 14 more characters. */
function buildId(prefix: string, at: number, session: string): string {
  const time = BigInt.asUintN(48, BigInt(at) * 4096n)
    .toString(16)
    .padStart(12, '0');
  return `${prefix}_${time}${recordId(session, at).slice(0, 14)}`;
}

/** The text of the user's messages, in the order in which OpenCode sorts them. */
function load(file: string): ContextItem[] {
  return [...openExport(file).messagesFrom(0)]
    .filter(({ info }) => info.role === 'user')
    .sort((a, b) => a.created - b.created || (a.id < b.id ? -1 : 1))
    .flatMap(({ parts }) => parts.filter(({ type, ignored }) => type === 'text' && !ignored))
    .map((part) => ({ kind: 'text', text: str(part.text) ?? '' }));
}
