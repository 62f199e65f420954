/** Decides what a hook has to do. Most have nothing, so this may check for a marker file but opens no store. */
import fs from 'node:fs';
import { markerFilePath } from '../context/marker-files.js';
import { findOwnCall, type Payload } from './payload.js';
import { mayHaveNewSummary } from './summary-watch.js';

type Condition = (payload: Payload, home: string) => boolean;

/** When each notice is due, in the order in which they are given. `work.ts` has the functions that write them. */
const NOTICES = {
  started: isNewSession,
  subagentStarted: ({ event }) => event === 'subagent-start',
  compacted: ({ event }) => event === 'compacted',
  resumed: ({ event, source, inSubagent, hooks }) =>
    event === 'session-start' && source === 'resume' && !inSubagent && Boolean(hooks.losesHookOnQuit),
  awaited: (payload, home) => {
    const call = isMidSession(payload) ? findOwnCall(payload) : undefined;
    return call !== undefined && fs.existsSync(markerFilePath(home, 'awaited', call.thread));
  },
  marked: (payload, home) => isMidSession(payload) && !payload.inSubagent && mayHaveNewSummary(payload, home),
  injected: (payload, home) =>
    isMidSession(payload) && !payload.inSubagent && fs.existsSync(markerFilePath(home, 'queued', payload.thread)),
} satisfies Record<string, Condition>;

export type NoticeName = keyof typeof NOTICES;

export interface Jobs {
  notices: NoticeName[];
  /** Snapshot the working tree after a command. */
  tree: boolean;
  /** Replace a command's output with its filtered form. */
  filter: boolean;
}

/** Undefined if there is nothing to do. `home` is the store's folder. */
export async function chooseJobs(payload: Payload, home: string, mayFilter: boolean): Promise<Jobs | undefined> {
  const { ended, transcript } = payload;
  const choice = ended && (await import('./command-choice.js'));
  const notices = (Object.keys(NOTICES) as NoticeName[]).filter((name) => NOTICES[name](payload, home));
  const tree = Boolean(ended?.id && transcript && choice?.needsTreeSnapshot(ended));
  const filter = Boolean(mayFilter && ended && choice?.needsFiltering(ended));
  return notices.length > 0 || tree || filter ? { notices, tree, filter } : undefined;
}

export function isNewSession({ event, source, inSubagent }: Payload): boolean {
  return event === 'session-start' && (source === 'startup' || source === 'clear') && !inSubagent;
}

/** After these events a model request follows anyway, so adding context causes none. */
function isMidSession({ event }: Payload): boolean {
  return event === 'prompt' || event === 'tool-end';
}
