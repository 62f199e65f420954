import type { Item, Piece } from '../states/summary.js';
import { anchorsOf, pairsOf, wordsOf } from '../states/terms.js';
import { claimsOf, statementsOf } from './claims.js';
import { liftedBy, liftings, liftsBeside } from './lifts.js';
import { findReversals, type Replacement } from './reversals.js';

interface Setting {
  key: string;
  /** The word before the key, if any: "the *database* listens on port". */
  subject: string | undefined;
  value: string;
}

const NAME = '[`*]{0,3}[\\w./-]{3,120}(?:\\(\\))?[`*]{0,3}';
const NAMES = `${NAME}(?:(?:, and |, | and )${NAME}){0,8}`;
const RETIRING = /remov|delet|renam|replac|dropp|revert|undone|abandon|refactored|changed/i;
const RETIRED = [
  /\brenamed from (\S{3,120})/gi,
  new RegExp(`\\b(?:refactored|changed|renamed)(?: \\w+)? (?:from )?(${NAME})(?<=\`) (?:→|->|to \`|to remove)`, 'gi'),
  new RegExp(
    `\\b(?:remov|delet|renam|replac|dropp|revert)(?:ed|ing)(?:\\*\\*)?:?(?:\\*\\*)? (?:(?:the|old|unused|legacy|dead|function|method|field|helper|file|flag) ){0,3}(${NAMES})`,
    'gi',
  ),
  new RegExp(
    `(?<![^\\s(])(${NAME})(?: \\w+)? (?:was|were|is|has been) (?:removed|deleted|renamed|replaced|dropped)`,
    'g',
  ),
  new RegExp(`(?<![^\\s(])(${NAME})(?: [-—] | \\()\\**(?:DELETED|REMOVED|[Dd]eleted\\)|[Rr]emoved\\))`, 'g'),
];
/** "Removed the whole `lastId` reuse path" ends one use of a name, and leaves the name. */
const REMOVAL = /(?<=\b[Rr]emoved\b)(?! from)(?:(?!\. |; | [—–] |keeps?\b).){0,300}/;
const USE =
  /\b([A-Za-z]{1,60}?[a-z][A-Z_]\w{1,60})`?\*{0,2} (?!from|with|that|when|which|into|because|since|entirely)([a-z]{4,20})\b/g;
const TAKES_OUT = /\b(?:remov|delet)(?:e|ed|ing)\b|\binstead of `/i;
const UNDONE = /^(.{5,120}?) (?:and )?(?:was|were|has been) (?:removed|reverted|undone|dropped|abandoned|replaced)\b/;
/** A number after one of these says which one, not how much. */
const COUNTED = new Set(
  wordsOf(`bug pr task step line issue phase item test fix option part round comment thread pass commit case batch
  migration attempt exit code added removed found all ran passed failed session message`),
);
const MOST_LIFTINGS = 50;
const ASSIGNMENT = /\b([A-Z][A-Z\d_]{2,60}|[A-Za-z]\w{0,40}(?:Limit|Size|Timeout|Threshold)) ?= ?([\w."'-]{1,60})/g;
const DEFINITION = /^\*{0,2}([A-Za-z][\w-]* [\w -]{2,40})\*{0,2}:\*{0,2} `([^`]{1,200})`\.?$/;

/** Gives, for a piece of the summary at an index, the latest piece of a later summary that replaces it. */
export function findReplacements(summaries: Item[][]): (piece: Piece, summary: number) => Replacement | undefined {
  const retired = new Map<string, Replacement>();
  const settings = new Map<string, { summary: number; found: (Setting & { by: Piece })[] }>();
  summaries.forEach((items, summary) => {
    for (const by of items.flatMap((item) => item.pieces)) {
      if (by.kind === 'code' || by.open || by.role === 'analysis' || by.role === 'messages') continue;
      for (const use of REMOVAL.exec(by.text)?.flatMap(usesIn) ?? []) retired.set(use, { by, summary });
      for (const name of retiredBy(by)) retired.set(name, { by, summary, ...(!name.includes(' ') && { name }) });
      for (const setting of settingsOf(by)) {
        if (settings.get(setting.key)?.summary !== summary) settings.set(setting.key, { summary, found: [] });
        const found = settings.get(setting.key)?.found ?? [];
        if (found.length < 20) found.push({ ...setting, by });
      }
    }
  });

  const lifts = summaries
    .map((items, summary) => ({ summary, found: liftings(statementsOf(items)) }))
    .filter(({ found }) => found.length);

  const byValue = (piece: Piece, summary: number): Replacement | undefined => {
    for (const old of settingsOf(piece)) {
      const latest = settings.get(old.key);
      if (!latest || latest.summary <= summary) continue;
      const rivals = latest.found.filter(({ subject }) => !subject || !old.subject || subject === old.subject);
      const by = rivals.some(({ value }) => value === old.value) ? undefined : rivals.at(-1)?.by;
      if (by) return { by, summary: latest.summary };
    }
    return undefined;
  };
  const byName = (piece: Piece, summary: number): Replacement | undefined => {
    // "Never use X" and "X did not work" are all the truer once X is gone.
    if (!retired.size || piece.kind === 'user' || piece.kind === 'tried') return undefined;
    // A note about taking something out is not outdated by its being out.
    if (TAKES_OUT.test(piece.text)) return undefined;
    const own = retiredBy(piece);
    const phrases = piece.role === 'request' ? [] : [...pairsOf(wordsOf(piece.text)), ...usesIn(piece.text)];
    return [...anchorsOf(piece.text).names, ...phrases]
      .map((name) => (own.includes(name) ? undefined : retired.get(name)))
      .find(
        (replacement) =>
          replacement && replacement.summary > summary && isSameFile(replacement.name ?? '', piece, replacement.by),
      );
  };
  const byLifting = (piece: Piece, summary: number): Replacement | undefined => {
    if (piece.kind !== 'user' || !lifts.length) return undefined;
    const claims = claimsOf(piece);
    for (const later of lifts.filter((each) => each.summary >= summary).slice(0, MOST_LIFTINGS)) {
      const found = later.summary === summary ? liftsBeside(piece, later.found) : later.found;
      const [by, ...others] = claims.map((claim) => liftedBy(claim, found));
      if (by && others.every(Boolean)) return { by, summary: later.summary };
    }
    return undefined;
  };
  const byReversal = findReversals(summaries, byName);
  return (piece, summary) =>
    byValue(piece, summary) ?? byName(piece, summary) ?? byLifting(piece, summary) ?? byReversal(piece, summary);
}

/** The identifiers that a piece says are gone, or the two words that open "The grace period ... was removed". */
function retiredBy({ text }: Piece): string[] {
  if (!RETIRING.test(text)) return [];
  const names = RETIRED.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap((match) => anchorsOf(match[1] ?? '').names),
  );
  const subject = UNDONE.exec(text)?.[1];
  return names.length || !subject || /[`:]/.test(subject) ? names : pairsOf(wordsOf(subject)).slice(0, 1);
}

/** Each identifier with the word after it. */
function usesIn(text: string): string[] {
  return [...text.matchAll(USE)].map(([, name, word]) => `${name} ${word}`);
}

/** Summaries shorten paths from the left. Two files of one name are the same unless their folders differ. */
function isSameFile(name: string, a: Piece, b: Piece): boolean {
  const pathsIn = ({ text }: Piece): string[] =>
    anchorsOf(text)
      .exact.filter((path) => path.endsWith(`/${name}`) && !path.includes(' '))
      .map((path) => `/${path.replace(/^\.?\//, '')}`);
  const [ours, theirs] = [pathsIn(a), pathsIn(b)];
  // Of "renamed a/x.ts to b/x.ts", only the first is gone.
  const [gone] = theirs;
  return !gone || !ours.length || ours.some((path) => path.endsWith(gone) || gone.endsWith(path));
}

function settingsOf({ text, kind, role }: Piece): Setting[] {
  // What an error said stays true of that error.
  if (kind === 'error' || kind === 'failing' || kind === 'tried' || role === 'errors') return [];
  const matches = text.includes('=') ? [...text.matchAll(ASSIGNMENT)] : [];
  const definition = DEFINITION.exec(text);
  if (definition) matches.push(definition);
  const settings: Setting[] = matches.map(([, key = '', value = '']) => ({
    key: key.toLowerCase(),
    subject: undefined,
    value: value.replace(/\.$/, ''),
  }));
  if (kind === 'code') return settings;
  for (const { 1: value = '', index } of text.matchAll(/ `?(\d+(?:\.\d+){0,2}[a-zA-Z%]{0,3})(?![\w/-]|\.\d)/g)) {
    const lead = /[A-Za-z ]*$/.exec(text.slice(Math.max(0, index - 50), index).replace(/:$/, ''))?.[0] ?? '';
    const [last, before, subject] = wordsOf(lead).reverse();
    if (last && before && !COUNTED.has(last)) settings.push({ key: `${before} ${last}`, subject, value });
  }
  return settings;
}
