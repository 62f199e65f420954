import { UsageError } from '../core/errors.js';
import { frame } from '../core/frame.js';
import type { MergePart, OmittedItem } from '../core/records.js';
import { BYTES_PER_TOKEN, byteLength } from '../core/tokens.js';
import { joinPieces, parseText } from '../states/summary.js';
import { unwrap } from '../states/wrapper.js';
import { listCandidates, type Summary } from './candidates.js';
import type { Candidate } from './links.js';
import { labelRange, type Source } from './labels.js';
import { pickCandidates, type Picked, type Room } from './pick.js';
import * as wording from './wording.js';

export interface FittedSources {
  /** The parts, with `ref` in the receipt. Any two refs give parts of the same size. */
  buildParts: (ref: string) => MergePart[];
  restored: number;
  omitted: OmittedItem[];
}

export const PART_SEPARATOR = '\n';
export const REF_PLACEHOLDER = 's_0000000000';

/** Fits the sources, oldest first, into `budget` tokens. `hasUnreadableLater`: a newer state could not be read. */
export function fitSources(sources: Source[], budget: number, hasUnreadableLater: boolean): FittedSources {
  const texts = sources.filter(({ state }) => state.kind !== 'opaque');
  const newest = texts.at(-1) === sources.at(-1) ? texts.at(-1) : undefined;
  const lastFull = texts.findLastIndex(({ state }) => state.covers !== 'tail');
  const summaries = texts.map((source, at): Summary => {
    const { analysis, body } = unwrap(wording.maskedSummary(source.state));
    const notes = parseText(wording.escapeMergeSyntax(analysis), 'analysis');
    const items = [...notes, ...parseText(wording.escapeMergeSyntax(body))];
    return { label: source.label, items, isNewest: source === newest, stillHolds: at >= lastFull };
  });
  const candidates = listCandidates(summaries);

  const frames = groupAdjacent(sources, sameFrame).filter((group) => group[0]?.state.kind !== 'opaque');
  const heading = newest ? `\n${wording.newestHeading(newest, hasUnreadableLater)}` : '';
  const room = createRoom(texts, frames, budget, `\n${wording.receipt(candidates.length, REF_PLACEHOLDER)}${heading}`);
  // If it fits whole, the newest summary is copied unmasked, for a clone on the same host. It can be masked later.
  const body = newest ? `\n${wording.escapeMergeSyntax(unwrap(wording.unmaskedSummary(newest.state)).body)}` : '';
  const whole = byteLength(body) <= room.left;
  if (whole) room.left -= byteLength(body);
  const picked = pickCandidates(candidates, whole ? candidates.filter(({ isNewest }) => isNewest) : [], room);

  const kept = candidates.filter((candidate) => picked.kept.has(candidate));
  const older = kept.filter(({ isNewest }) => !isNewest);
  const omitted = listOmissions(candidates, picked, texts);
  const ending = heading + (whole ? body : formatLines(kept.filter(({ isNewest }) => isNewest)));
  const sections = new Map(
    texts.map((source, at) => {
      const lines = formatLines(older.filter(({ summary }) => summary === at));
      return [source, (lines && `\n${wording.olderHeading(source)}${lines}`) + (source === newest ? ending : '')];
    }),
  );
  const write = (group: Source[], ref: string): string => {
    const cut = omitted.length && group.at(-1) === texts.at(-1) ? `\n${wording.receipt(omitted.length, ref)}` : '';
    const content = cut + group.map((source) => sections.get(source)).join('');
    return content && wrapInFrame(group, content);
  };
  return {
    buildParts: (ref) => assembleParts(sources, (group) => write(group, ref)),
    restored: new Set(older.map(({ item }) => item)).size,
    omitted,
  };
}

/** Sets up the byte budget. The last frame and its `fixed` lines are always written, so they count first. */
function createRoom(texts: Source[], frames: Source[][], budget: number, fixed: string): Room {
  const last = frames.at(-1);
  const minBytes = last ? byteLength(wrapInFrame(last, fixed)) : 0;
  if (!(minBytes <= budget * BYTES_PER_TOKEN)) {
    throw new UsageError(
      `A budget of ${budget} tokens cannot hold even the frame and the receipt of this merge. ` +
        `Use --budget ${Math.ceil(minBytes / BYTES_PER_TOKEN)} or more.`,
    );
  }
  const frameIndexes = frames.flatMap((group, at) => group.map(() => at));
  const frameCosts = frames.map((group) => (group === last ? 0 : byteLength(wrapInFrame(group, '') + PART_SEPARATOR)));
  const headingCosts = texts.map((source) => byteLength(`\n${wording.olderHeading(source)}`));
  return {
    left: budget * BYTES_PER_TOKEN - minBytes,
    headingCost: (summaries) => {
      let bytes = 0;
      const needed = new Set<number>();
      for (const summary of summaries) {
        bytes += headingCosts[summary] ?? 0;
        needed.add(frameIndexes[summary] ?? 0);
      }
      for (const at of needed) bytes += frameCosts[at] ?? 0;
      return bytes;
    },
    markUsed: (summary) => {
      headingCosts[summary] = 0;
      frameCosts[frameIndexes[summary] ?? 0] = 0;
    },
  };
}

function assembleParts(sources: Source[], write: (frame: Source[]) => string): MergePart[] {
  return groupAdjacent(sources, samePart).flatMap((group): MergePart[] => {
    const state = group.at(-1)?.state;
    const label = labelRange(group);
    if (state?.kind === 'opaque') return [{ kind: 'opaque', id: state.id, label, bytes: state.bytes }];
    const text = groupAdjacent(group, sameFrame).map(write).filter(Boolean).join(PART_SEPARATOR);
    const from = group[0]?.relayed && { from: group[0].thread };
    return state && text ? [{ kind: 'text', id: state.id, label, text, ...from }] : [];
  });
}

/** One entry for each item and reason: an item that was kept in part lists only what it lost. */
function listOmissions(candidates: Candidate[], { kept, explainOmission }: Picked, texts: Source[]): OmittedItem[] {
  const left = candidates.filter((candidate) => !kept.has(candidate));
  return groupAdjacent(left, (a, b) => a.item === b.item).flatMap((group) => {
    const source = texts[group[0]?.summary ?? 0];
    if (!source) return [];
    const reasons = group.map(explainOmission);
    return [...new Set(reasons)].map((reason) => {
      const pieces = group.filter((_, at) => reasons[at] === reason).map(({ piece }) => piece);
      return { source: source.state.id, label: source.label, reason, text: joinPieces(pieces) };
    });
  });
}

function wrapInFrame(group: Source[], content: string): string {
  return frame(`${group[0]?.thread} ${labelRange(group)}`.trim(), wording.NOTICE + content);
}

function formatLines(candidates: Candidate[]): string {
  const parents = new Set(candidates.map(({ piece }) => piece.parent));
  return candidates.map(({ piece, line, cutMark }) => (parents.has(piece) ? line : line + cutMark)).join('');
}

/** Whether two sources share a text part. Text from a bundle is kept apart from the agent's own memory. */
function samePart(a: Source, b: Source): boolean {
  return a.state.kind !== 'opaque' && b.state.kind !== 'opaque' && !a.relayed === !b.relayed;
}

function sameFrame(a: Source, b: Source): boolean {
  return samePart(a, b) && a.thread === b.thread;
}

function groupAdjacent<T>(values: T[], together: (a: T, b: T) => boolean): T[][] {
  const groups: T[][] = [];
  for (const value of values) {
    const group = groups.at(-1);
    if (group?.[0] !== undefined && together(group[0], value)) group.push(value);
    else groups.push([value]);
  }
  return groups;
}
