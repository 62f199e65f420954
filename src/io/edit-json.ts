import { applyEdits, createScanner, findNodeAtLocation, getNodeValue, parseTree } from 'jsonc-parser';
import type { Node, ParseError } from 'jsonc-parser';
import type { Json } from '../core/json.js';
import { describeParseError, JSONC_OPTIONS } from './jsonc.js';

/** Keys and list indexes, from the root. */
export type KeyPath = (string | number)[];

const HOLLOW = /^[ \t\r\n]*(?:(?:\{[ \t\r\n]*\}|\[[ \t\r\n]*\])[ \t\r\n]*)?$/;

/** Reads an object from JSON that may have comments and trailing commas. A blank text is an empty object. */
export function parseJson(text: string): Json {
  return text.trim() ? structuredClone(getNodeValue(treeOf(text)) as Json) : {};
}

/**
 * Sets the value at `path`, or removes it if `value` is undefined, and changes no other byte. The library's own
 * `modify` (3.3.1) reformats the lines around an edit, drops the comments beside what it removes, and turns `[1,2]`
 * into `[12]` when it removes the last item.
 */
export function editJson(source: string, path: KeyPath, value: unknown): string {
  const text = source.trim() ? source : '{}\n';
  const root = treeOf(text);
  requireUnique(root, path);
  const node = findNodeAtLocation(root, path);
  if (value === undefined) return node ? without(text, node.parent?.type === 'property' ? node.parent : node) : text;
  if (node) {
    const content = laidOut(text, value, isOneLine(text, node.parent ?? node) ? null : indentAt(text, node.offset));
    return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
  }
  const [above, key = ''] = [path.slice(0, -1), path.at(-1)];
  const parent = findNodeAtLocation(root, above);
  if (!parent) return editJson(text, above, typeof key === 'number' ? [value] : { [key]: value });
  return appended(text, parent, typeof key === 'number' ? '' : `${JSON.stringify(key)}: `, value);
}

/** How the empty object or list at `path` is written, blanks and all. For the root, that is the whole text. */
export function hollowAt(text: string, path: KeyPath): string | undefined {
  const written = text.slice(...spanOf(text, path));
  return HOLLOW.test(written) && (written || path.length === 0) ? written : undefined;
}

/** Writes what is empty at `path` as `hollowAt` once found it. It changes nothing but blanks, whatever it is given. */
export function withHollow(text: string, path: KeyPath, written: string): string {
  const now = hollowAt(text, path);
  if (now === undefined || !HOLLOW.test(written)) return text;
  const [start, end] = spanOf(text, path);
  const isSameKind = (now.trim()[0] ?? '{') === (written.trim()[0] ?? (path.length === 0 && '{'));
  return isSameKind ? text.slice(0, start) + written + text.slice(end) : text;
}

function spanOf(text: string, path: KeyPath): [start: number, end: number] {
  if (path.length === 0) return [0, text.length];
  const node = text.trim() && findNodeAtLocation(treeOf(text), path);
  return node ? [node.offset, endOf(node)] : [0, 0];
}

/** Of two equal keys a host reads the last, and an edit would go to the first. */
function requireUnique(root: Node, path: KeyPath): void {
  for (const [depth, key] of path.entries()) {
    const parent = findNodeAtLocation(root, path.slice(0, depth));
    const named = parent?.type === 'object' ? parent.children?.filter((each) => each.children?.[0]?.value === key) : [];
    if ((named?.length ?? 0) > 1) throw new Error(`it has "${path.slice(0, depth + 1).join('.')}" twice`);
  }
}

function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, JSONC_OPTIONS);
  const [first] = errors;
  if (first) {
    const { cause, line } = describeParseError(text, first);
    throw new Error(`${cause} on line ${line}`);
  }
  if (root?.type !== 'object') throw new Error('it does not hold an object');
  return root;
}

function appended(text: string, parent: Node, label: string, value: unknown): string {
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  // After any comment that ends the last line.
  const offset = text.slice(0, close).trimEnd().length;
  const [eol, outer] = [lineEndOf(text), indentAt(text, parent.offset)];
  const indent = last && isOneLine(text, parent) ? null : outer + indentUnitOf(text);
  const trailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const content = [
    indent === null ? ' ' : eol + indent,
    label + laidOut(text, value, indent),
    trailingComma ? ',' : '',
    indent === null || text.slice(offset, close).includes('\n') ? '' : eol + outer,
  ].join('');
  const longer = text.slice(0, offset) + content + text.slice(offset);
  return last && !trailingComma ? `${longer.slice(0, endOf(last))},${longer.slice(endOf(last))}` : longer;
}

function without(text: string, node: Node): string {
  const parent = node.parent as Node;
  const siblings = parent.children ?? [];
  const [start, end] = [text.slice(0, node.offset).trimEnd().length, endOf(node)];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  if (start === parent.offset + 1 && /^[\s,]*$/.test(text.slice(end, endOf(parent) - 1)))
    return text.slice(0, start) + text.slice(endOf(parent) - 1);
  // The line break before it may end a comment, and can go only if another follows.
  const from =
    /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(end)) || !text.slice(start, node.offset).includes('\n')
      ? start
      : node.offset;
  const cuts = [{ offset: from, length: end - from }, ...(comma === undefined ? [] : [{ offset: comma, length: 1 }])];
  return applyEdits(
    text,
    cuts.map((cut) => ({ ...cut, content: '' })),
  );
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** On one line if `indent` is null. */
function laidOut(text: string, value: unknown, indent: string | null): string {
  if (indent === null) return JSON.stringify(value);
  return JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', lineEndOf(text) + indent);
}

function isOneLine(text: string, node: Node): boolean {
  return !text.slice(node.offset, endOf(node)).includes('\n');
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function indentUnitOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

export function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
