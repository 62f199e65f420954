import { stripControls } from '../core/frame.js';
import { maskLines } from '../core/redact.js';
import { byteLength } from '../core/tokens.js';
import type { Line } from './output-lines.js';
import type { Sample } from './sample.js';
import { isError } from './signals.js';

const HEAD_CHARACTERS = 400;
/** What BuildKit, Compose, Valgrind, CI logs and monorepo runners put before each line of the program that they run. */
const WRAPPER =
  /^(?:#\d+ \d+\.\d+|==\d+==|[a-z][\w.-]{0,60}[-_]\d{1,2} {1,40}\||(?:[^\t]{1,100}\t[^\t]{1,100}\t)?\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7,9}Z|[@\w./-]{1,80}[: ](?:test|build|lint|typecheck):)(?: |$)/;
// eslint-disable-next-line no-control-regex -- a move to the first column overwrites like a carriage return
const RETURN = /\r|\x1b\[[01]?G/;

/** The lines of a sample as a terminal would leave them, with secrets masked. */
export function decodeSampleLines(sample: Sample, resolveOverwrites: boolean): Line[] {
  const lines: Line[] = [];
  for (const { first, text } of sample.segments) {
    const raws = text.split('\n');
    const closed = raws.at(-1) === '';
    if (closed) raws.pop();
    const shown = raws.map((raw) => renderTerminalLine(raw, resolveOverwrites));
    const texts = maskLines(shown.map((each) => each.text));
    for (const [offset, raw] of raws.entries()) {
      const safe = texts[offset] ?? '';
      lines.push({
        number: first + offset,
        index: lines.length,
        text: safe,
        head: safe.slice(0, HEAD_CHARACTERS).replace(WRAPPER, '').trimEnd(),
        bytes: byteLength(raw) + Number(closed || offset < raws.length - 1),
        overwritten: shown[offset]?.overwritten ?? 0,
        rank: 0,
        cut: undefined,
      });
    }
  }
  return lines;
}

function renderTerminalLine(raw: string, resolveOverwrites: boolean): { text: string; overwritten: number } {
  const plain = (text: string): string => stripControls(text.includes('\0') ? text.replaceAll('\0', ' ') : text);
  if (!RETURN.test(raw)) return { text: plain(raw), overwritten: 0 };
  const states = raw
    .split(RETURN)
    .map(plain)
    .filter((state) => state.trim());
  // Keeps an error even if a progress bar overwrote it.
  const kept = states.filter(
    (state, at) => !resolveOverwrites || at === states.length - 1 || isError(state.slice(0, HEAD_CHARACTERS)),
  );
  const text = kept.join(' ');
  return { text, overwritten: byteLength(states.join(' ')) - byteLength(text) };
}
