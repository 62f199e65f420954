const SNAPSHOT = /(?<=^|<\/scratchpad>)[ \t]{0,40}<state_snapshot>/m;
const CHILD = /<([a-z][a-z_]{2,40})>/g;
const FILE_LIST = /^<(read|modified)-files>\n([^<]*)\n<\/\1-files>$/gm;
const SPLIT_TURN = /^(?:No prior history\.\s+)?-{3}\s+\*\*Turn Context \(split turn\):\*\*\n+/m;

/** Rewrites the layouts that are not plain Markdown as that. Any other text is its own body. */
export function inMarkdown(text: string): { notes: string; body: string } {
  return fromSnapshot(text) ?? { notes: '', body: withoutPiMarkup(text) };
}

/** pi lists files between tags, and announces the summary of a turn that it cut in two. */
function withoutPiMarkup(text: string): string {
  const list = (_: string, verb: string, files: string): string =>
    `## Files ${verb}\n${files.replace(/^(?=.)/gm, '- ')}`;
  return text.replace(FILE_LIST, list).replace(SPLIT_TURN, '');
}

/** Gemini CLI's snapshot looks like XML, but nothing in it is escaped. The model may think aloud before it. */
function fromSnapshot(text: string): { notes: string; body: string } | undefined {
  const opening = SNAPSHOT.exec(text);
  const before = text.slice(0, opening?.index);
  const notes = before.replace(/<\/?scratchpad>|^```\w*$/gm, '').trim();
  // Under a heading of another layout, it is a quotation.
  if (!opening || (!before.includes('<scratchpad>') && /^(?:#+|\d\.) /m.test(before))) return undefined;
  const from = opening.index + opening[0].length;
  const end = text.lastIndexOf('</state_snapshot>');
  const after = end < from ? '' : text.slice(end + '</state_snapshot>'.length).replace(/^\s*```/, '');
  const blocks = [...sectionsOf(text.slice(from, end < from ? undefined : end)), after.trim()];
  return { notes, body: blocks.filter(Boolean).join('\n\n') };
}

/** A child starts a line or follows another. One that is never closed ends where the next begins. */
function* sectionsOf(inner: string): Generator<string, void> {
  const starts = [...inner.matchAll(CHILD)].filter(({ index }) =>
    /(?:^|\n|<\/[a-z_]+>)[ \t]*$/.test(inner.slice(Math.max(0, index - 80), index)),
  );
  let at = 0;
  for (const [nth, { 0: tag, 1: name = '', index }] of starts.entries()) {
    if (index < at) continue;
    yield dedented(inner.slice(at, index));
    const closing = inner.indexOf(`</${name}>`, index);
    const end = closing < 0 ? (starts[nth + 1]?.index ?? inner.length) : closing;
    const content = dedented(inner.slice(index + tag.length, end));
    const title = name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
    if (content) yield `## ${title}\n${content}`;
    at = closing < 0 ? end : end + tag.length + 1;
  }
  yield dedented(inner.slice(at));
}

/** Also drops the template's comments, which models copy. */
function dedented(text: string): string {
  const lines = text.replace(/^[ \t]*<!--[^]{0,1000}?-->[ \t]*\n?/gm, '').split('\n');
  const indentOf = (line: string): number => (line.trim() ? line.length - line.trimStart().length : Infinity);
  const indent = lines.slice(1).reduce((least, line) => Math.min(least, indentOf(line)), Infinity);
  return lines
    .map((line, nth) => (nth === 0 ? line : line.slice(indent)))
    .join('\n')
    .trim();
}
