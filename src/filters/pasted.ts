import { byteLength, clip } from '../core/tokens.js';
import { findHeadline } from './excerpt.js';

/** A message of at most this size is left as it is. */
const SHORT_BYTES = 600;
const PASTE_LINES = 6;
const LOG_LINE =
  /^\s*(?:\[?\d{2,4}[-/:]\d\d|\[\d|\[?(?:INFO|WARN\w*|ERROR|DEBUG|TRACE|FAIL\w*|PASS\w*|npm|E {2})\b|at \S+(?: \(|:\d)|File "|[$>#❯✓✔✖] )/;

/** Replaces each log or listing pasted into a message by one line. The person's own sentences stay as they are. */
export function collapsePasted(
  text: string,
  ref: string,
  keep: (line: string) => boolean,
): { text: string; pastes: number } {
  if (byteLength(text) <= SHORT_BYTES) return { text, pastes: 0 };
  const kept: string[] = [];
  let block: string[] = [];
  let pastes = 0;
  let fenced = false;
  const endBlock = (): void => {
    const lines = block.filter((line) => line.trim()).length;
    const isPaste = lines >= PASTE_LINES || byteLength(block.join('')) > 2 * SHORT_BYTES;
    if (isPaste) {
      const headline = clip(findHeadline(block.join('\n').replace(/^\s*```.*/gm, '')), 120);
      kept.push(`[pasted, ${lines} ${lines === 1 ? 'line' : 'lines'} (${ref}): ${headline}]`);
    } else kept.push(block.join('\n'));
    pastes += Number(isPaste);
    block = [];
  };
  const lines = text.split('\n');
  const isFence = (line: string): boolean => line.trimStart().startsWith('```');
  const unclosed = lines.filter(isFence).length % 2 === 1 ? lines.findLastIndex(isFence) : -1;
  for (const [index, line] of lines.entries()) {
    const fence = isFence(line) && index !== unclosed;
    if (fence || fenced || (line.trim() ? !isProse(line, keep) : block.length > 0)) block.push(line);
    else {
      if (block.length > 0) endBlock();
      kept.push(line);
    }
    if (fence) fenced = !fenced;
  }
  if (block.length > 0) endBlock();
  return { text: kept.join('\n'), pastes };
}

/** Whether a person wrote the line: mostly plain words, a list item or a table row, and not a log line or a frame. */
export function isProse(whole: string, keep: (line: string) => boolean): boolean {
  const line = whole.slice(0, 1000);
  if (/^\s*\S+:\d+[:)]|^\s*[\w.]*(?:Error|Exception)\b.?:/.test(line)) return false;
  if (LOG_LINE.test(line)) return false;
  if (/^\s{0,6}(?:[-*+•]|\d{1,2}[.)]) \S/.test(line) || /[\u3040-\u9fff\uac00-\ud7af]{4}/.test(line)) return true;
  if (/^\|.*\|.*\|\s*$/.test(line)) return true;
  const words = line.trim().split(/\s+/);
  const plain = words.filter((word) => /^[("'`*]{0,2}\p{L}[\p{L}'’-]*[)"'`*.,:;!?]{0,3}$/u.test(word));
  if (plain.length >= 0.6 * words.length && !/[{;(]\s*$/.test(line) && (words.length > 3 || !/^\s/.test(line)))
    return true;
  return plain.length >= 2 && keep(line);
}
