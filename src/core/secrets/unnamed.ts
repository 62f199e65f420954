/** Finds secrets that no name or trigger introduces. */
import { isDistinctive, isHash, isPlaceholder, isObviousPassword, looksLikeToken } from './looks.js';
import type { Span } from './span.js';

const SETTING =
  /=(?=["']?[A-Za-z\d+/_-]{24})(?<=(?:^|[\s"'])([A-Z][A-Z\d_]{2,60})=)["']?([A-Za-z\d+/_-]{24,500}={0,2})(?=["'\s]|$)/g;
const PUBLIC = /PUB|(?:IDS?|SHA\d*|HASH|SUM|DIGEST|SITE_?KEY|CERT\w*|SESSION|NAME|DIR|PATH|REF)$/;
const BEFORE_HOST =
  /@(?=(?:tcp|unix)\(|(?!sha\d+:)[\w.-]{1,80}:\d)(?<=(?:^|[\s"'`=(])[\w.-]{1,40}:([^\s/"'`:]{3,100})@)/g;
const AFTER_MAIL = /@(?<=\w@)[\w.-]{1,60}\.[a-z]{2,10}(?::| \/ )([^\s"'`/]{8,20})(?=[\s"'`]|$)/g;

/** An environment variable of any name, if its value is plainly neither words nor a hash. */
export function findRandomVariables(text: string): Span[] {
  return [...(text.includes('=') ? text.matchAll(SETTING) : [])].flatMap(
    ({ 0: whole, 1: name = '', 2: value = '', index }) => {
      const isSecret =
        !PUBLIC.test(name) && /[a-z]/.test(value) && /[A-Z]/.test(value) && !isHash(value) && looksLikeToken(value);
      return isSecret ? { start: index + whole.length - value.length, end: index + whole.length } : [];
    },
  );
}

/** `user:password@db:5432` with no scheme, Go's `user:password@tcp(db)`, and `user@example.com:password`. */
export function findBesideHost(text: string): Span[] {
  if (!text.includes('@')) return [];
  const before = [...text.matchAll(BEFORE_HOST)].flatMap(({ 1: value = '', index }) =>
    isPlaceholder(value) ? [] : { start: index - value.length, end: index },
  );
  const after = [...text.matchAll(AFTER_MAIL)].flatMap(({ 0: whole, 1: value = '', index }) => {
    // After a colon it may also be a repository, as in `git@example.com:ferry2031`.
    const isSecret = whole.includes(' / ') ? isDistinctive(value) : isObviousPassword(value);
    return isSecret ? { start: index + whole.length - value.length, end: index + whole.length } : [];
  });
  return [...before, ...after];
}
