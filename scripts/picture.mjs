// Writes docs/browse.svg: two screens of the built browser on the demo thread, as tmux saw them.
import fs from 'node:fs';
import path from 'node:path';
import stringWidth from 'string-width';
import { CLI, env, project } from './demo-home.mjs';
import { ROOT } from './npm.mjs';
import { openTerminal } from './tmux.mjs';

const [COLUMNS, CELL, ROW, MARGIN, GAP] = [96, 8.4, 19, 14, 10];
const [BACK, FORE, DIM, CURSOR] = ['#0d1117', '#e6edf3', '#8b949e', '#30363d'];
const COLOURS = { 31: '#ff7b72', 32: '#56d364', 33: '#e3b341', 36: '#56d4dd' };
/** What each of the terminal's codes does to the style. */
const CODES = {
  ...Object.fromEntries(Object.entries(COLOURS).map(([code, colour]) => [code, { colour }])),
  0: { colour: null, bold: false, dim: false, inverse: false },
  1: { bold: true },
  2: { dim: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  27: { inverse: false },
  39: { colour: null },
};

const screens = await capture();
const width = Math.ceil(COLUMNS * CELL + 2 * MARGIN);
let top = 0;
const panes = screens.map((screen) => {
  const rows = rowsOf(screen);
  const height = rows.length * ROW + 2 * MARGIN;
  const drawn = rows.map((runs, index) => drawRow(runs, top + MARGIN + index * ROW));
  const pane = `<rect y="${top}" width="${width}" height="${height}" rx="8" fill="${BACK}"/>\n${drawn.join('')}`;
  top += height + GAP;
  return pane;
});
const font = 'font-family="ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="14"';
fs.writeFileSync(
  path.join(ROOT, 'docs', 'browse.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${top - GAP}" width="${width}" ${font} fill="${FORE}">
<title>memoryctl browse: a thread's states with its breaks marked, and the diff of two states</title>
${panes.join('')}</svg>\n`,
);

async function capture() {
  const terminal = openTerminal([process.execPath, CLI, 'browse'], {
    cwd: project,
    env: { ...env, NO_COLOR: '', MEMORYCTL_EMBED: 'off' },
    columns: COLUMNS,
    rows: 15,
  });
  try {
    await terminal.sees('LOST');
    terminal.press('Enter', 'b');
    await terminal.sees(/> \[ \] n4 .*LOST/);
    const timeline = terminal.coloured();
    terminal.resize(COLUMNS, 17);
    terminal.press('Down', 'd');
    await terminal.sees(/Changed[^]*q quit/);
    return [timeline, terminal.coloured()];
  } finally {
    terminal.close();
  }
}

/** Each row as runs of one style. */
function rowsOf(screen) {
  let style = CODES[0];
  return screen
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => {
      let column = 0;
      return line.split('\x1b').flatMap((part, index) => {
        const [escape = '', codes] = (index > 0 && /^\[([\d;]*)m/.exec(part)) || [];
        for (const code of codes?.split(';') ?? []) style = { ...style, ...CODES[Number(code)] };
        const text = part.slice(escape.length);
        column += stringWidth(text);
        return text ? { ...style, text, column: column - stringWidth(text) } : [];
      });
    });
}

/** Every phrase is placed and sized by its cells, so the columns line up in whatever font the reader has. */
function drawRow(runs, y) {
  const across = (cells) => Number((cells * CELL).toFixed(1));
  const bar = `<rect x="${MARGIN}" y="${y}" width="${across(COLUMNS)}" height="${ROW}" fill="${CURSOR}"/>`;
  const phrases = runs.flatMap(({ text, column, colour, bold, dim }) =>
    [...text.matchAll(/\S+(?: \S+)*/g)].map(({ 0: phrase, index }) => {
      const place = `x="${MARGIN + across(column + stringWidth(text.slice(0, index)))}" y="${y + ROW - 5}"`;
      const fill = colour ?? (dim && DIM);
      const look = `${fill ? ` fill="${fill}"` : ''}${bold ? ' font-weight="bold"' : ''}`;
      const escaped = phrase.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
      return `<text ${place} textLength="${across(stringWidth(phrase))}"${look}>${escaped}</text>`;
    }),
  );
  return `${runs.some((run) => run.inverse) ? bar : ''}${phrases.join('')}\n`;
}
