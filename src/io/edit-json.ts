import { applyEdits, createScanner, findNodeAtLocation, getNodeValue, parseTree } from 'jsonc-parser';
import type { Node, ParseError } from 'jsonc-parser';
import type { Json } from '../core/json.js';
import { describeParseError, JSONC_OPTIONS } from './jsonc.js';

/** Keys and list indexes, from the root. */
export type KeyPath = (string | number)[];

const EMPTY_VALUE = /^[ \t\r\n]*(?:(?:\{[ \t\r\n]*\}|\[[ \t\r\n]*\])[ \t\r\n]*)?$/;

/** Reads an object from JSON that may have comments and trailing commas. A blank text is an empty object. */
export function parseJson(text: string): Json {
  return text.trim() ? structuredClone(getNodeValue(parseRoot(text)) as Json) : {};
}

/**
 * Sets the value at `path`, or removes it if `value` is undefined, and changes no other byte. The library's own
 * `modify` (3.3.1) reformats the lines around an edit, drops the comments beside what it removes, and turns `[1,2]`
 * into `[12]` when it removes the last item.
 */
export function editJson(source: string, path: KeyPath, value: unknown): string {
  const text = source.trim() ? source : '{}\n';
  const root = parseRoot(text);
  requireUnique(root, path);
  const node = findNodeAtLocation(root, path);
  if (value === undefined) return node ? removeNode(text, node.parent?.type === 'property' ? node.parent : node) : text;
  if (node) {
    const content = formatValue(text, value, isOneLine(text, node.parent ?? node) ? null : indentAt(text, node.offset));
    return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
  }
  const [above, key = ''] = [path.slice(0, -1), path.at(-1)];
  const parent = findNodeAtLocation(root, above);
  if (!parent) return editJson(text, above, typeof key === 'number' ? [value] : { [key]: value });
  return appendChild(text, parent, typeof key === 'number' ? '' : `${JSON.stringify(key)}: `, value);
}

/** The exact text, with white space, of the empty object or list at `path`. For the root, that is the whole text. */
export function readEmptyText(text: string, path: KeyPath): string | undefined {
  const written = text.slice(...findSpan(text, path));
  return EMPTY_VALUE.test(written) && (written || path.length === 0) ? written : undefined;
}

/** Restores the text that `readEmptyText` returned, if the value at `path` is empty again. Changes only white space. */
export function restoreEmptyText(text: string, path: KeyPath, written: string): string {
  const now = readEmptyText(text, path);
  if (now === undefined || !EMPTY_VALUE.test(written)) return text;
  const [start, end] = findSpan(text, path);
  const isSameKind = (now.trim()[0] ?? '{') === (written.trim()[0] ?? (path.length === 0 && '{'));
  return isSameKind ? text.slice(0, start) + written + text.slice(end) : text;
}

function findSpan(text: string, path: KeyPath): [start: number, end: number] {
  if (path.length === 0) return [0, text.length];
  const node = text.trim() && findNodeAtLocation(parseRoot(text), path);
  return node ? [node.offset, endOffset(node)] : [0, 0];
}

/** Refuses a duplicate key on `path`: a host reads the last one, but an edit would change the first. */
function requireUnique(root: Node, path: KeyPath): void {
  for (const [depth, key] of path.entries()) {
    const parent = findNodeAtLocation(root, path.slice(0, depth));
    const named = parent?.type === 'object' ? parent.children?.filter((each) => each.children?.[0]?.value === key) : [];
    if ((named?.length ?? 0) > 1) throw new Error(`it has "${path.slice(0, depth + 1).join('.')}" twice`);
  }
}

function parseRoot(text: string): Node {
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

function appendChild(text: string, parent: Node, label: string, value: unknown): string {
  const last = parent.children?.at(-1);
  const close = endOffset(parent) - 1;
  // Insert after any comment that ends the last line.
  const offset = text.slice(0, close).trimEnd().length;
  const [eol, outer] = [detectLineEnding(text), indentAt(text, parent.offset)];
  const indent = last && isOneLine(text, parent) ? null : outer + detectIndent(text);
  const trailingComma = last !== undefined && findCommaAfter(text, last) !== undefined;
  const content = [
    indent === null ? ' ' : eol + indent,
    label + formatValue(text, value, indent),
    trailingComma ? ',' : '',
    indent === null || text.slice(offset, close).includes('\n') ? '' : eol + outer,
  ].join('');
  const longer = text.slice(0, offset) + content + text.slice(offset);
  return last && !trailingComma ? `${longer.slice(0, endOffset(last))},${longer.slice(endOffset(last))}` : longer;
}

function removeNode(text: string, node: Node): string {
  const parent = node.parent as Node;
  const siblings = parent.children ?? [];
  const [start, end] = [text.slice(0, node.offset).trimEnd().length, endOffset(node)];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = findCommaAfter(text, node) ?? (previous && findCommaAfter(text, previous));
  if (start === parent.offset + 1 && /^[\s,]*$/.test(text.slice(end, endOffset(parent) - 1)))
    return text.slice(0, start) + text.slice(endOffset(parent) - 1);
  // The preceding line break may end a comment, so it is removed only if another one follows the node.
  const from =
    /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(end)) || !text.slice(start, node.offset).includes('\n')
      ? start
      : node.offset;
  const cuts = [{ offset: from, length: end - from, content: '' }];
  if (comma !== undefined) cuts.push({ offset: comma, length: 1, content: '' });
  return applyEdits(text, cuts);
}

function findCommaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** On one line if `indent` is null. */
function formatValue(text: string, value: unknown, indent: string | null): string {
  if (indent === null) return JSON.stringify(value);
  return JSON.stringify(value, null, detectIndent(text)).replaceAll('\n', detectLineEnding(text) + indent);
}

function isOneLine(text: string, node: Node): boolean {
  return !text.slice(node.offset, endOffset(node)).includes('\n');
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

function detectIndent(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function endOffset(node: Node): number {
  return node.offset + node.length;
}

export function detectLineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
