import { convertToMarkdown } from './layouts.js';

const OPENINGS = [
  /^This session is being continued[^.\n]{0,200}\.(?: The (?:summary|conversation)[^.:\n]{0,200}[.:])?/,
  /^Another language model started to solve this problem(?:[^\n]{0,600}?your own analysis:|[^\n]{0,600}\n)/,
  /^<system-reminder>[^]*?<\/system-reminder>/,
];
const ANALYSIS = /^(?:<analysis>|[#* ]{0,6}Analysis(?::\*{0,2}|[*:]{0,3}(?=\n)))/;
const ANNOUNCEMENT = /^Let me [^\n]{0,150}\n+/;
const SUMMARY = /^(?:<summary>|Summary:|[#* ]{1,6}Summary[*: ]{0,4}$)/m;
const FIRST_SECTION = /^[#* ]{0,6}1\. \*{0,2}Primary Request/im;
const TRAILER =
  /^(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from where|The messages after this summary|Recent messages are preserved verbatim)/m;
/** The host's closing lines are looked for only this near the end. Earlier, the same words are a quotation. */
const TRAILER_CHARACTERS = 1500;

/** Removes the host's opening and closing lines, and separates the model's "Analysis" notes from the body. */
export function unwrap(text: string): { analysis: string; body: string } {
  let rest = text.replace(/\r\n?/g, '\n').trim();
  for (const opening of OPENINGS) rest = rest.replace(opening, '').trimStart();
  const { notes, body } = convertToMarkdown(rest);
  if (notes) return { analysis: notes, body };
  rest = withoutTrailer(body);
  const analysisMark = ANALYSIS.exec(rest)?.[0];
  const start = analysisMark ? findBodyStart(rest) : 0;
  const analysis = rest.slice(analysisMark?.length ?? 0, start).replace('</analysis>', '');
  return { analysis: analysis.trim().replace(ANNOUNCEMENT, ''), body: withoutTags(rest.slice(start).trim()) };
}

function withoutTrailer(text: string): string {
  const reach = text.length <= TRAILER_CHARACTERS ? 0 : text.indexOf('\n', text.length - TRAILER_CHARACTERS);
  const at = reach < 0 ? -1 : text.slice(reach).search(TRAILER);
  return at < 0 ? text : text.slice(0, reach + at);
}

/** Where the body starts after the "Analysis" notes. If no summary follows them, the notes are the body. */
function findBodyStart(text: string): number {
  const closed = text.indexOf('</analysis>');
  const starts = [text.search(SUMMARY), closed < 0 ? -1 : closed + '</analysis>'.length, text.search(FIRST_SECTION)];
  return starts.find((at) => at > 0 && text.slice(at).trim()) ?? 0;
}

function withoutTags(body: string): string {
  const mark = SUMMARY.exec(body);
  const bare = mark?.index === 0 ? body.slice(mark[0].length) : body;
  return bare.replace(/<\/summary>\.?$/, (tag) => (mark?.[0] === '<summary>' ? '' : tag)).trim();
}
