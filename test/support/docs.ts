/** Reads what the user docs show. It depends on code spans and table rows only, not on headings or wording. */
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './home.js';

export const readPage = (name) => fs.readFileSync(path.join(ROOT, name), 'utf8');

export const USER_DOCS = ['README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md') && name !== 'docs/architecture.md')
  .map(readPage)
  .join('\n\n');

const FENCED = /^```.*\n([^]*?)^```/gm;

/** The distinct matches of a pattern, or of its first group. */
export const findAll = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((each) => each[1] ?? each[0]))];

export const listSpans = (text) => findAll(text.replace(FENCED, ''), /`([^`\n]+)`/g);

/** The code spans, and the lines of fenced and indented code. */
export const listCode = (text) => [
  ...listSpans(text),
  ...findAll(text, FENCED).flatMap((block) => block.split('\n')),
  ...findAll(text, /^ {4}(.+)/gm),
];

/** The code spans of each cell, for each table row. */
export const listRows = (text) => findAll(text, /^\|(.+)\|$/gm).map((row) => row.split(/(?<!\\)\|/).map(listSpans));

/** The fields of a shape as paths: `{a, b: [{c}]}` gives `a`, `b` and `b.c`. */
export function listFields(shape) {
  const fields = [];
  const parents = [];
  for (const token of shape.replaceAll(' or null', '').match(/\w+|[{}]/g)) {
    if (token === '{') parents.push(fields.at(-1));
    else if (token === '}') parents.pop();
    else fields.push([parents.at(-1), token].filter(Boolean).join('.'));
  }
  return fields;
}
