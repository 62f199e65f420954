import { splitProse } from '../states/sentences.js';

/** The smallest piece of a message that can be quoted: a sentence, a heading, a row of a table or a listing. */
export interface Sentence {
  text: string;
  shape: 'prose' | 'heading' | 'row' | 'code';
  /** The number of its paragraph or list item, and its own number within that. */
  block: number;
  index: number;
  /** Its nesting depth in lists; 0 outside any. */
  depth: number;
  /** The sentence that gives it context: the start of its item, the line that introduces its list, or its heading. */
  parent?: Sentence;
}

const BULLET = /^(\s*)(?:[-*+•]|(\d{1,3}[.)]))\s+(.*)/;
const HEADING = /^(?:#{1,6} +(.+)|\*\*([^*]{1,70})\*\*:?)$/;
const RULER = /^[\s|:*_=-]*$/;
/** A line of this length that ends in no punctuation and stands above a list is its title. */
const TITLE_CHARACTERS = 40;

/** Splits Markdown into sentences, without its emphasis and the targets of its links. */
export function splitSentences(markdown: string): Sentence[] {
  const sentences: Sentence[] = [];
  let heading: Sentence | undefined;
  let leadIn: Sentence | undefined;
  let items: { indent: number; first: Sentence | undefined }[] = [];
  let block = 0;
  const add = (texts: string[], shape: Sentence['shape'], above: Sentence | undefined): Sentence | undefined => {
    const start = sentences.length;
    for (const [index, text] of texts.entries()) {
      const parent = index > 0 && items.length > 0 ? sentences[start] : above;
      sentences.push({ text, shape, block, index, depth: items.length, parent });
    }
    block++;
    return sentences[start];
  };
  for (const line of joinListings(markdown)) {
    if (RULER.test(line)) continue;
    const title = HEADING.exec(line.trim());
    const bullet = BULLET.exec(line);
    const above = items.at(-1)?.first ?? leadIn ?? heading;
    if (line.startsWith('```')) {
      add([`\`${line.slice(3)}\``], 'code', above);
    } else if (line.trimStart().startsWith('|')) {
      const previous = sentences.at(-1);
      const header = previous?.shape === 'row' && (previous.parent?.shape === 'row' ? previous.parent : previous);
      add([stripMarkdown(line)], 'row', header || above);
    } else if (title) {
      items = [];
      leadIn = undefined;
      heading = add([stripMarkdown(title[1] ?? title[2] ?? '').replace(/(?<![:?])$/, ':')], 'heading', undefined);
    } else if (bullet) {
      const [, indent = '', number, body = ''] = bullet;
      items = items.filter((item) => item.indent < indent.length);
      const parent = items.at(-1)?.first ?? leadIn ?? heading;
      const item = { indent: indent.length, first: undefined as Sentence | undefined };
      items.push(item);
      const [first = '', ...rest] = splitProse(stripMarkdown(body));
      item.first = add([`${number ?? '-'} ${first}`, ...rest], 'prose', parent);
    } else {
      if (!/^\s/.test(line)) items = [];
      add(splitProse(stripMarkdown(line)), 'prose', items.at(-1)?.first ?? heading);
      const last = sentences.at(-1);
      if (items.length === 0) leadIn = last && introduces(last) ? last : undefined;
    }
  }
  return sentences;
}

/** Whether the sentence is a heading or ends in a colon. */
export function introduces({ text, shape }: Sentence): boolean {
  return shape === 'heading' || /[:：]$/.test(text);
}

/** The lines of a text, with each fenced listing as one line that starts with its fence. */
function joinListings(markdown: string): string[] {
  const flat = markdown.replace(/^[ \t]*```.*\n([^]*?)\n[ \t]*```[ \t]*$/gm, (_, code: string) => {
    return `\`\`\`${code.replace(/\s*\\?\n\s*/g, ' ').trim()}`;
  });
  const lines = flat.split('\n');
  const isTitle = (line: string, at: number): boolean =>
    line.length <= TITLE_CHARACTERS && /^\p{L}.*[\p{L}\d]$/u.test(line) && BULLET.test(lines[at + 1] ?? '');
  return lines.map((line, at) => (isTitle(line, at) ? `${line}:` : line));
}

function stripMarkdown(text: string): string {
  return text
    .replace(/\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)/g, '$1')
    .replace(/(?<![\w*/])\*\*(?=\S)(.{1,300}?)\*\*/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}
