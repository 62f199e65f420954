import { recover } from '../app/recover.js';
import type { Context } from '../context/context.js';
import { frame, stripControls } from '../core/frame.js';
import { grouped, size } from '../core/tokens.js';
import type { RecoverOptions } from '../runs/types.js';

const PAGE_CHARACTERS = 12_000;
const RECOVERED_BYTES = 8e6;

/** A part of an original, which is masked as a whole first. */
export async function pageOf(context: Context, ref: string, options: RecoverOptions, offset: number): Promise<string> {
  const parts: Uint8Array[] = [];
  let bytes = 0;
  for await (const part of recover(context, ref, options, true)) {
    parts.push(part);
    if ((bytes += part.length) > RECOVERED_BYTES) break;
  }
  const text = stripControls(Buffer.concat(parts).toString());
  if (offset >= text.length)
    return offset > 0
      ? `There are only ${grouped(text.length)} characters.`
      : options.grep || options.lines
        ? 'No line matches.'
        : 'It is empty.';
  const whole = text.slice(offset, offset + PAGE_CHARACTERS);
  const isLast = offset + whole.length >= text.length;
  const page = isLast ? whole : whole.slice(0, whole.lastIndexOf('\n') + 1) || whole;
  const receipts = [
    ...(isLast
      ? []
      : [
          `${grouped(text.length - offset - page.length)} more characters: offset ${offset + page.length}, or narrow with grep or lines`,
        ]),
    ...(bytes > RECOVERED_BYTES ? [`only grep and lines reach past the first ${size(RECOVERED_BYTES)}`] : []),
  ];
  return frame(ref, page.replace(/\n$/, '')) + (receipts.length > 0 ? `\n[${receipts.join('; ')}]` : '');
}
