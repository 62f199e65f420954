import { recover } from '../app/recover.js';
import type { Context } from '../context/context.js';
import { frame, stripControls } from '../core/frame.js';
import { joinLines } from '../core/labels.js';
import { grouped, size } from '../core/tokens.js';
import type { RecoverOptions } from '../runs/types.js';

const PAGE_CHARACTERS = 12_000;
const MAX_BYTES = 8e6;

/** Reads one page of an original. The whole text is masked before it is cut into pages. */
export async function readPage(
  context: Context,
  ref: string,
  options: RecoverOptions,
  offset: number,
): Promise<string> {
  const parts: Uint8Array[] = [];
  let bytes = 0;
  for await (const part of recover(context, ref, options, true)) {
    parts.push(part);
    bytes += part.length;
    if (bytes > MAX_BYTES) break;
  }
  const text = stripControls(Buffer.concat(parts).toString());
  if (offset > 0 && offset >= text.length) return `There are only ${grouped(text.length)} characters.`;
  if (!text) return options.grep || options.lines ? 'No line matches.' : 'It is empty.';
  const whole = text.slice(offset, offset + PAGE_CHARACTERS);
  const isLast = offset + whole.length >= text.length;
  const page = isLast ? whole : whole.slice(0, whole.lastIndexOf('\n') + 1) || whole;
  const next = offset + page.length;
  const more =
    !isLast && `${grouped(text.length - next)} more characters: offset ${next}, or narrow with grep or lines`;
  const cut = bytes > MAX_BYTES && `only grep and lines reach past the first ${size(MAX_BYTES)}`;
  const receipt = joinLines([more, cut], '; ');
  return joinLines([frame(ref, page.replace(/\n$/, '')), receipt && `[${receipt}]`]);
}
