import { openMemory, type Memory } from '../../app/memory.js';
import { shortThreadId } from '../../core/ids.js';
import { stateLabel } from '../../core/labels.js';
import type { Environment } from '../../core/options.js';
import { count, oneLine } from '../../core/tokens.js';
import { HOSTS } from '../../hosts/index.js';
import { expandHome } from '../../io/files.js';
import { when } from '../terminal.js';

export interface Candidate {
  word: string;
  note: string;
}

/** Words, or a kind of thing that the shell can list itself. */
export type Completion = Candidate[] | 'files' | 'folders' | 'programs';

/** The environment and options that select the store, workspace and thread. */
export interface LineContext {
  env: Environment;
  /** The last value of each option on the line, by its attribute name. */
  given: Map<string, string>;
}

/** An argument, or an option's value. */
interface Slot {
  /** As in the usage, such as `file`. */
  name: string;
  /** For an argument, the name of its command. */
  command?: string;
  choices?: string[];
}

/** The commands whose arguments can name states, though they are not called `state`. */
const TAKE_STATES = new Set(['diff', 'show', 'recover']);
/** A thread's id comes from a transcript and can hold anything. Only one that no shell would act on is offered. */
const PLAIN_WORD = /^\w[\w.-]*$/;

/** Lists a slot's choices if it has any, and otherwise the values that its name suggests. */
export async function listValues(slot: Slot, lineContext: LineContext, current: string): Promise<Completion> {
  const { name, command = '' } = slot;
  const plain = (words: string[]): Candidate[] => words.map((word) => ({ word, note: '' }));
  if (slot.choices) return plain(slot.choices);
  if (name.includes('|')) return plain(name.split('|'));
  if (name === 'host') return plain(HOSTS.map((host) => host.name));
  if (/file|path/.test(name)) return 'files';
  if (/dir|folder/.test(name)) return 'folders';
  if (command === 'clone' && !/^(?:$|n\d*$|latest|\w+@)/.test(current)) return 'files';
  if (name === 'pin') return queryStore(lineContext, pins);
  if (/thread/.test(name)) return queryStore(lineContext, threads);
  if (/state/.test(name) || TAKE_STATES.has(command))
    return queryStore(lineContext, (memory) => states(memory, lineContext.given.get('thread'), current));
  return [];
}

async function threads(memory: Memory): Promise<Candidate[]> {
  const all = (await memory.threads()).map(({ id, host, states, title }) => ({
    word: shortThreadId(id),
    note: oneLine(`${host}, ${count(states, 'state')}: ${title}`, 100),
  }));
  return all.filter(({ word }) => PLAIN_WORD.test(word));
}

async function pins(memory: Memory): Promise<Candidate[]> {
  return (await memory.pins()).map(({ ref, text }) => ({ word: ref, note: oneLine(text, 100) }));
}

/** Lists states, newest first. A typed prefix such as `<thread>@` or `n3..` is kept. */
async function states(memory: Memory, thread: string | undefined, current: string): Promise<Candidate[]> {
  const [before = '', named] = /^(?:([\w.-]+)@)?(?:\w+\.\.)?/.exec(current) ?? [];
  const all = (await memory.states({ thread: named ?? thread, quick: true })).reverse();
  const labels = all.map((state) => ({ word: stateLabel(state), note: `${state.kind}, ${when(state.at)}` }));
  return [...(all.length > 0 ? [{ word: 'latest', note: 'the newest state' }] : []), ...labels].map(
    ({ word, note }) => ({ word: before + word, note }),
  );
}

/** Calls `list` on the store. Errors are ignored, since the command will report them when it runs. */
async function queryStore(
  { env, given }: LineContext,
  list: (memory: Memory) => Promise<Candidate[]>,
): Promise<Candidate[]> {
  let memory: Memory | undefined;
  try {
    const folder = given.get('C');
    memory = openMemory({ env, cwd: folder && expandHome(folder, env) });
    return await list(memory);
  } catch {
    return [];
  } finally {
    memory?.close();
  }
}
