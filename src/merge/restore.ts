import { UsageError } from '../core/errors.js';
import { frame } from '../core/frame.js';
import type { MergePart, OmittedItem } from '../core/records.js';
import { BYTES_PER_TOKEN, bytesOf } from '../core/tokens.js';
import { joinPieces, parseText } from '../states/summary.js';
import { unwrap } from '../states/wrapper.js';
import { candidatesOf, type Summary } from './candidates.js';
import type { Candidate } from './links.js';
import { rangeOf, type Source } from './labels.js';
import { pick, type Picked, type Room } from './pick.js';
import { newestHeading, NOTICE, olderHeading, quotable, receipt, summaryOf, unmaskedSummary } from './wording.js';

export interface Restored {
  /** The parts, with `ref` in the receipt. Any two refs give parts of the same size. */
  partsFor: (ref: string) => MergePart[];
  restored: number;
  omitted: OmittedItem[];
}

export const PART_SEPARATOR = '\n';
export const REF_PLACEHOLDER = 's_0000000000';

/** Fits ordered sources into a budget of tokens. `overtaken`: a later state exists but could not be read. */
export function restore(sources: Source[], budget: number, overtaken: boolean): Restored {
  const texts = sources.filter(({ state }) => state.kind !== 'opaque');
  const newest = texts.at(-1) === sources.at(-1) ? texts.at(-1) : undefined;
  const quoted = texts
    .map(({ state }) => unwrap(summaryOf(state)))
    .map(({ analysis, body }) => ({ analysis: quotable(analysis), body: quotable(body) }));
  const lastFull = texts.findLastIndex(({ state }) => state.covers !== 'tail');
  const summaries = texts.map((source, at): Summary => {
    const { analysis = '', body = '' } = quoted[at] ?? {};
    const items = [...parseText(analysis, 'analysis'), ...parseText(body)];
    return { label: source.label, items, live: source === newest, standing: at >= lastFull };
  });
  const candidates = candidatesOf(summaries);

  const frames = runsOf(sources, sameFrame).filter((run) => run[0]?.state.kind !== 'opaque');
  const heading = newest ? `\n${newestHeading(newest, overtaken)}` : '';
  const room = roomFor(texts, frames, budget, `\n${receipt(candidates.length, REF_PLACEHOLDER)}${heading}`);
  // Carried whole, the newest summary keeps its secrets for a clone on the same host, and can still be masked later.
  const body = newest ? `\n${quotable(unwrap(unmaskedSummary(newest.state)).body)}` : '';
  const whole = bytesOf(body) <= room.left;
  if (whole) room.left -= bytesOf(body);
  const picked = pick(candidates, whole ? candidates.filter(({ live }) => live) : [], room);

  const kept = candidates.filter((candidate) => picked.kept.has(candidate));
  const older = kept.filter(({ live }) => !live);
  const omitted = omissions(candidates, picked, texts);
  const ending = heading + (whole ? body : linesOf(kept.filter(({ live }) => live)));
  const sections = new Map(
    texts.map((source, at) => {
      const lines = linesOf(older.filter(({ summary }) => summary === at));
      return [source, (lines && `\n${olderHeading(source)}${lines}`) + (source === newest ? ending : '')];
    }),
  );
  const write = (run: Source[], ref: string): string => {
    const cut = omitted.length && run.at(-1) === texts.at(-1) ? `\n${receipt(omitted.length, ref)}` : '';
    const content = cut + run.map((source) => sections.get(source)).join('');
    return content && framed(run, content);
  };
  return {
    partsFor: (ref) => partsOf(sources, (run) => write(run, ref)),
    restored: new Set(older.map(({ item }) => item)).size,
    omitted,
  };
}

/** The last frame holds the receipt, so it is paid for first, with the `fixed` lines in it. */
function roomFor(texts: Source[], frames: Source[][], budget: number, fixed: string): Room {
  const last = frames.at(-1);
  const least = last ? bytesOf(framed(last, fixed)) : 0;
  if (!(least <= budget * BYTES_PER_TOKEN)) {
    throw new UsageError(
      `A budget of ${budget} tokens cannot hold even the frame and the receipt of this merge. ` +
        `Use --budget ${Math.ceil(least / BYTES_PER_TOKEN)} or more.`,
    );
  }
  const frameOf = frames.flatMap((run, at) => run.map(() => at));
  const frameCosts = frames.map((run) => (run === last ? 0 : bytesOf(framed(run, '') + PART_SEPARATOR)));
  const headingCosts = texts.map((source) => bytesOf(`\n${olderHeading(source)}`));
  return {
    left: budget * BYTES_PER_TOKEN - least,
    opening: (summaries) => {
      let bytes = 0;
      const needed = new Set<number>();
      for (const summary of summaries) {
        bytes += headingCosts[summary] ?? 0;
        needed.add(frameOf[summary] ?? 0);
      }
      for (const at of needed) bytes += frameCosts[at] ?? 0;
      return bytes;
    },
    open: (summary) => {
      headingCosts[summary] = 0;
      frameCosts[frameOf[summary] ?? 0] = 0;
    },
  };
}

function partsOf(sources: Source[], write: (frame: Source[]) => string): MergePart[] {
  return runsOf(sources, bothText).flatMap((run): MergePart[] => {
    const state = run.at(-1)?.state;
    const label = rangeOf(run);
    if (state?.kind === 'opaque') return [{ kind: 'opaque', id: state.id, label, bytes: state.bytes }];
    const text = runsOf(run, sameFrame).map(write).filter(Boolean).join(PART_SEPARATOR);
    const from = run[0]?.relayed && { from: run[0].thread };
    return state && text ? [{ kind: 'text', id: state.id, label, text, ...from }] : [];
  });
}

/** One entry for each item and reason: an item that was kept in part lists only what it lost. */
function omissions(candidates: Candidate[], { kept, reasonFor }: Picked, texts: Source[]): OmittedItem[] {
  const left = candidates.filter((candidate) => !kept.has(candidate));
  return runsOf(left, (a, b) => a.item === b.item).flatMap((run) => {
    const source = texts[run[0]?.summary ?? 0];
    if (!source) return [];
    const reasons = run.map(reasonFor);
    return [...new Set(reasons)].map((reason) => {
      const pieces = run.filter((_, at) => reasons[at] === reason).map(({ piece }) => piece);
      return { source: source.state.id, label: source.label, reason, text: joinPieces(pieces) };
    });
  });
}

function framed(run: Source[], content: string): string {
  return frame(`${run[0]?.thread} ${rangeOf(run)}`.trim(), NOTICE + content);
}

function linesOf(candidates: Candidate[]): string {
  const parents = new Set(candidates.map(({ piece }) => piece.parent));
  return candidates.map(({ piece, line, ifBare }) => (parents.has(piece) ? line : line + ifBare)).join('');
}

/** What came in a bundle gets parts of its own, so that a clone can say where the agent's own memory starts. */
function bothText(a: Source, b: Source): boolean {
  return a.state.kind !== 'opaque' && b.state.kind !== 'opaque' && !a.relayed === !b.relayed;
}

function sameFrame(a: Source, b: Source): boolean {
  return bothText(a, b) && a.thread === b.thread;
}

function runsOf<T>(values: T[], together: (a: T, b: T) => boolean): T[][] {
  const runs: T[][] = [];
  for (const value of values) {
    const run = runs.at(-1);
    if (run?.[0] !== undefined && together(run[0], value)) run.push(value);
    else runs.push([value]);
  }
  return runs;
}
