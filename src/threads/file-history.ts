import { clipWords } from '../briefing/excerpt.js';
import { describeGitEvent, findLastBranch, type Commit } from '../briefing/git-events.js';
import { fixedView, type View } from '../briefing/quotes.js';
import type { Sentence } from '../briefing/sentences.js';
import { describeTurn, type TurnInfo } from '../briefing/turn-info.js';
import type { Turn } from '../briefing/turns.js';
import { readTurns } from '../briefing/work.js';
import { fileName } from '../briefing/working-set.js';
import { sanitize } from '../core/frame.js';
import { joinLines } from '../core/labels.js';
import { oneLine } from '../core/tokens.js';
import type { EditRow } from '../store/edits.js';
import type { Store } from '../store/store.js';
import { findThread, threadByKey, type Thread } from '../store/threads.js';

/** A turn that edited a file. Its `files` are only those that were asked for. */
export interface FileTurn extends TurnInfo {
  host: string;
  thread: string;
  /** The branch that the turn made or committed to, if git named one. */
  branch: string | null;
  /** If the turn committed nothing after the edit, the thread's next commit. It need not include the file. */
  nextCommit: TurnInfo['commits'][number] | null;
}

/** @internal */
export interface EditedTurn {
  thread: Thread;
  turn: Turn;
  /** All turns of the thread. */
  turns: Turn[];
  edits: EditRow[];
}

const TEXT_BYTES = 640;
const COMMIT_BYTES = 120;
const REMARK_BYTES = 240;
const MIN_REMARK_WORDS = 5;

/** @internal The turns that made these edits, newest first. A subagent's edit counts for the turn that was waiting for it. */
export function findEditedTurns(store: Store, edits: EditRow[]): EditedTurn[] {
  const read = new Map<number, Turn[]>();
  const readOnce = (thread: Thread): Turn[] => {
    if (!read.has(thread.key)) read.set(thread.key, readTurns(store, thread));
    return read.get(thread.key) ?? [];
  };
  const found = new Map<Turn, EditedTurn>();
  for (const edit of edits) {
    const own = threadByKey(store, edit.thread);
    const main = findMainThread(store, own);
    const waiting =
      main === own
        ? undefined
        : readOnce(main).findLast((turn) => (startTime(turn) ?? Infinity) <= (edit.at ?? -Infinity));
    const thread = waiting ? main : own;
    const turns = readOnce(thread);
    const turn = waiting ?? turns.findLast(({ steps }) => (steps[0]?.position ?? Infinity) <= edit.position);
    if (!turn) continue;
    if (!found.has(turn)) found.set(turn, { thread, turn, turns, edits: [] });
    found.get(turn)?.edits.push(edit);
  }
  return [...found.values()].reverse().sort((a, b) => (startTime(b.turn) ?? 0) - (startTime(a.turn) ?? 0));
}

/** @internal */
export function describeEditedTurn(edited: EditedTurn): FileTurn {
  const { thread, turn, edits } = edited;
  const git = turn.git.filter(({ kind }) => kind === 'commit' || kind === 'pull-request');
  const view = fixedView({ thread });
  const info = describeTurn({ ...turn, edited: [], git }, view, TEXT_BYTES);
  const files = [...new Set(edits.flatMap((edit) => edit.files))].map(sanitize);
  const isLeftOut = files.length === 1 && !info.text.includes(fileName(files[0] ?? ''));
  const remark = isLeftOut && findRemark(turn, view, fileName(files[0] ?? ''));
  const next = findNextCommit(edited);
  return {
    host: thread.host,
    thread: thread.id,
    branch: sanitize(findLastBranch(turn.git) ?? '') || null,
    ...info,
    files,
    nextCommit: next ? { hash: next.hash ?? null, subject: sanitize(next.subject) } : null,
    text: joinLines([
      info.text,
      remark && `On this file: "${remark}"`,
      next && `In a later turn: ${oneLine(sanitize(describeGitEvent(next)), COMMIT_BYTES)}`,
    ]),
  };
}

/** The first paragraph or list item of the answer that names the file and says more than that. */
function findRemark({ answer }: Turn, { quoter }: View, name: string): string | undefined {
  const sentences = answer ? quoter.quote(answer.record.text).sentences() : [];
  const readBlock = ({ block }: Sentence): string =>
    sentences.flatMap((each) => (each.block === block ? each.text : [])).join(' ');
  const naming = sentences.filter(
    ({ text, shape }) => shape === 'prose' && text.split(/[^\p{L}\d._-]+|\.(?!\w)/u).includes(name),
  );
  const remark = naming.map(readBlock).find((text) => text.split(' ').length >= MIN_REMARK_WORDS);
  return remark && clipWords(remark, REMARK_BYTES);
}

function findNextCommit({ thread, turn, turns, edits }: EditedTurn): Commit | undefined {
  const isCommit = (event: Turn['git'][number]): event is Commit & { position: number } => event.kind === 'commit';
  const lastEdit = edits.findLast((edit) => edit.thread === thread.key)?.position ?? -1;
  if (turn.git.some((event) => isCommit(event) && event.position > lastEdit)) return undefined;
  return turns
    .slice(turns.indexOf(turn) + 1)
    .flatMap(({ git }) => git)
    .find(isCommit);
}

/** The thread that started a subagent, however deep that is. Any other thread is its own. */
function findMainThread(store: Store, thread: Thread, seen = new Set<number>()): Thread {
  const parent = thread.parent ? findThread(store, { host: thread.host, id: thread.parent }) : undefined;
  return parent && !seen.has(parent.key) ? findMainThread(store, parent, seen.add(thread.key)) : thread;
}

function startTime({ request, steps }: Turn): number | null {
  return (request ?? steps[0])?.record.at ?? null;
}
