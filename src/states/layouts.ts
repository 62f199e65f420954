const SNAPSHOT = /(?<=^|<\/scratchpad>)[ \t]{0,40}<state_snapshot>/m;
const CHILD = /<([a-z][a-z_]{2,40})>/g;
const FILE_LIST = /^<(read|modified)-files>\n([^<]*)\n<\/\1-files>$/gm;
const SPLIT_TURN = /^(?:No prior history\.\s+)?-{3}\s+\*\*Turn Context \(split turn\):\*\*\n+/m;
/** Copilot CLI's summary is a row of elements with no root. The last one only names the checkpoint. */
const CHECKPOINT = /^<overview>/;
const CHECKPOINT_TITLE = /<checkpoint_title>[^<]{0,200}<\/checkpoint_title>/;
/** Titles for those of its elements whose own names mean something else as headings of other summaries. */
const CHECKPOINT_SECTIONS = new Map([
  ['overview', 'Goal'],
  ['history', 'Recent actions'],
  ['work_done', 'Progress'],
]);

/** Converts the summary formats of Gemini CLI, Copilot CLI and pi to Markdown. `notes` is any text before the summary. */
export function convertToMarkdown(text: string): { notes: string; body: string } {
  if (CHECKPOINT.test(text)) {
    const sections = [...convertElements(text.replace(CHECKPOINT_TITLE, ''), CHECKPOINT_SECTIONS)];
    return { notes: '', body: sections.filter(Boolean).join('\n\n') };
  }
  return convertSnapshot(text) ?? { notes: '', body: withoutPiMarkup(text) };
}

/** pi lists files between tags, and announces the summary of a turn that it cut in two. */
function withoutPiMarkup(text: string): string {
  const list = (_: string, verb: string, files: string): string =>
    `## Files ${verb}\n${files.replace(/^(?=.)/gm, '- ')}`;
  return text.replace(FILE_LIST, list).replace(SPLIT_TURN, '');
}

/** Gemini CLI's snapshot looks like XML, but nothing in it is escaped. The model may think aloud before it. */
function convertSnapshot(text: string): { notes: string; body: string } | undefined {
  const opening = SNAPSHOT.exec(text);
  const before = text.slice(0, opening?.index);
  const notes = before.replace(/<\/?scratchpad>|^```\w*$/gm, '').trim();
  // A snapshot that follows a Markdown heading is only quoted there.
  if (!opening || (!before.includes('<scratchpad>') && /^(?:#+|\d\.) /m.test(before))) return undefined;
  const from = opening.index + opening[0].length;
  const end = text.lastIndexOf('</state_snapshot>');
  const after = end < from ? '' : text.slice(end + '</state_snapshot>'.length).replace(/^\s*```/, '');
  const blocks = [...convertElements(text.slice(from, end < from ? undefined : end)), after.trim()];
  return { notes, body: blocks.filter(Boolean).join('\n\n') };
}

/**
 * Turns each child element into a section. Its tag starts a line or follows a closing tag; if unclosed, it ends at the
 * next.
 */
function* convertElements(inner: string, titles?: Map<string, string>): Generator<string, void> {
  const starts = [...inner.matchAll(CHILD)].filter(({ index }) =>
    /(?:^|\n|<\/[a-z_]+>)[ \t]*$/.test(inner.slice(Math.max(0, index - 80), index)),
  );
  let at = 0;
  for (const [nth, { 0: tag, 1: name = '', index }] of starts.entries()) {
    if (index < at) continue;
    yield dedent(inner.slice(at, index));
    const closing = inner.indexOf(`</${name}>`, index);
    const end = closing < 0 ? (starts[nth + 1]?.index ?? inner.length) : closing;
    const content = dedent(inner.slice(index + tag.length, end));
    const title = titles?.get(name) ?? name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
    if (content) yield `## ${title}\n${content}`;
    at = closing < 0 ? end : end + tag.length + 1;
  }
  yield dedent(inner.slice(at));
}

/** Removes the common indentation, and the template's comments, which models copy. */
function dedent(text: string): string {
  const lines = text.replace(/^[ \t]*<!--[^]{0,1000}?-->[ \t]*\n?/gm, '').split('\n');
  const measureIndent = (line: string): number => (line.trim() ? line.length - line.trimStart().length : Infinity);
  const indent = lines.slice(1).reduce((least, line) => Math.min(least, measureIndent(line)), Infinity);
  return lines
    .map((line, nth) => (nth === 0 ? line : line.slice(indent)))
    .join('\n')
    .trim();
}
