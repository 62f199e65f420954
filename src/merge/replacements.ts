import type { Item, Piece } from '../states/summary.js';
import { findAnchors, pairWords, extractWords } from '../states/terms.js';
import { splitClaims, listStatements } from './claims.js';
import { findReversals, type Replacement } from './reversals.js';
import { findRevocation, listRevocations, revocationsInSameSummary } from './revocations.js';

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
/** Matches the rest of "Removed the `lastId` reuse path", which retires one use of a name, not the name. */
const REMOVAL = /(?<=\b[Rr]emoved\b)(?! from)(?:(?!\. |; | [—–] |keeps?\b).){0,300}/;
const USE =
  /\b([A-Za-z]{1,60}?[a-z][A-Z_]\w{1,60})`?\*{0,2} (?!from|with|that|when|which|into|because|since|entirely)([a-z]{4,20})\b/g;
const TAKES_OUT = /\b(?:remov|delet)(?:e|ed|ing)\b|\binstead of `/i;
const UNDONE = /^(.{5,120}?) (?:and )?(?:was|were|has been) (?:removed|reverted|undone|dropped|abandoned|replaced)\b/;
/** A number after one of these words is a label or a count, not the value of a setting. */
const COUNTED = new Set(
  extractWords(`bug pr task step line issue phase item test fix option part round comment thread pass commit case batch
  migration attempt exit code added removed found all ran passed failed session message`),
);
const MAX_REVOKING_SUMMARIES = 50;
const ASSIGNMENT = /\b([A-Z][A-Z\d_]{2,60}|[A-Za-z]\w{0,40}(?:Limit|Size|Timeout|Threshold)) ?= ?([\w."'-]{1,60})/g;
const DEFINITION = /^\*{0,2}([A-Za-z][\w-]* [\w -]{2,40})\*{0,2}:\*{0,2} `([^`]{1,200})`\.?$/;

/** Returns a function that finds the later piece, if any, that makes a piece out of date. */
export function findReplacements(summaries: Item[][]): (piece: Piece, summary: number) => Replacement | undefined {
  const retired = new Map<string, Replacement>();
  const settings = new Map<string, { summary: number; found: (Setting & { by: Piece })[] }>();
  summaries.forEach((items, summary) => {
    for (const by of items.flatMap((item) => item.pieces)) {
      if (by.kind === 'code' || by.open || by.role === 'analysis' || by.role === 'messages') continue;
      for (const use of REMOVAL.exec(by.text)?.flatMap(findUses) ?? []) retired.set(use, { by, summary });
      for (const name of findRetiredNames(by)) retired.set(name, { by, summary, ...(!name.includes(' ') && { name }) });
      for (const setting of findSettings(by)) {
        if (settings.get(setting.key)?.summary !== summary) settings.set(setting.key, { summary, found: [] });
        const found = settings.get(setting.key)?.found ?? [];
        if (found.length < 20) found.push({ ...setting, by });
      }
    }
  });

  const revocations = summaries
    .map((items, summary) => ({ summary, found: listRevocations(listStatements(items)) }))
    .filter(({ found }) => found.length);

  const byValue = (piece: Piece, summary: number): Replacement | undefined => {
    for (const old of findSettings(piece)) {
      const latest = settings.get(old.key);
      if (!latest || latest.summary <= summary) continue;
      const rivals = latest.found.filter(({ subject }) => !subject || !old.subject || subject === old.subject);
      const by = rivals.some(({ value }) => value === old.value) ? undefined : rivals.at(-1)?.by;
      if (by) return { by, summary: latest.summary };
    }
    return undefined;
  };
  const byName = (piece: Piece, summary: number): Replacement | undefined => {
    // "Never use X" and "X did not work" stay true after X is removed.
    if (!retired.size || piece.kind === 'user' || piece.kind === 'tried') return undefined;
    // A note about removing something stays true after the removal.
    if (TAKES_OUT.test(piece.text)) return undefined;
    const own = findRetiredNames(piece);
    const phrases = piece.role === 'request' ? [] : [...pairWords(extractWords(piece.text)), ...findUses(piece.text)];
    return [...findAnchors(piece.text).names, ...phrases]
      .map((name) => (own.includes(name) ? undefined : retired.get(name)))
      .find(
        (replacement) =>
          replacement && replacement.summary > summary && isSameFile(replacement.name ?? '', piece, replacement.by),
      );
  };
  const byRevocation = (piece: Piece, summary: number): Replacement | undefined => {
    if (piece.kind !== 'user' || !revocations.length) return undefined;
    const claims = splitClaims(piece);
    for (const later of revocations.filter((each) => each.summary >= summary).slice(0, MAX_REVOKING_SUMMARIES)) {
      const found = later.summary === summary ? revocationsInSameSummary(piece, later.found) : later.found;
      const [by, ...others] = claims.map((claim) => findRevocation(claim, found));
      if (by && others.every(Boolean)) return { by, summary: later.summary };
    }
    return undefined;
  };
  const byReversal = findReversals(summaries, byName);
  return (piece, summary) =>
    byValue(piece, summary) ?? byName(piece, summary) ?? byRevocation(piece, summary) ?? byReversal(piece, summary);
}

/** The identifiers that a piece says are gone; else the first two words of a subject that "was removed". */
function findRetiredNames({ text }: Piece): string[] {
  if (!RETIRING.test(text)) return [];
  const names = RETIRED.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap((match) => findAnchors(match[1] ?? '').names),
  );
  const subject = UNDONE.exec(text)?.[1];
  return names.length || !subject || /[`:]/.test(subject) ? names : pairWords(extractWords(subject)).slice(0, 1);
}

/** Each identifier with the word after it. */
function findUses(text: string): string[] {
  return [...text.matchAll(USE)].map(([, name, word]) => `${name} ${word}`);
}

/** Summaries shorten paths from the left. Two files of one name are the same unless their folders differ. */
function isSameFile(name: string, a: Piece, b: Piece): boolean {
  const findPaths = ({ text }: Piece): string[] =>
    findAnchors(text)
      .exact.filter((path) => path.endsWith(`/${name}`) && !path.includes(' '))
      .map((path) => `/${path.replace(/^\.?\//, '')}`);
  const [ours, theirs] = [findPaths(a), findPaths(b)];
  // Of "renamed a/x.ts to b/x.ts", only the first is gone.
  const [gone] = theirs;
  return !gone || !ours.length || ours.some((path) => path.endsWith(gone) || gone.endsWith(path));
}

function findSettings({ text, kind, role }: Piece): Setting[] {
  // A value in an error message describes that error, and is not a setting.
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
    const [last, before, subject] = extractWords(lead).reverse();
    if (last && before && !COUNTED.has(last)) settings.push({ key: `${before} ${last}`, subject, value });
  }
  return settings;
}
