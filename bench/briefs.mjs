// What the hooks and the brief give back on real threads. The rest of each transcript is the answer key.
import fs from 'node:fs';
import path from 'node:path';
import { jsonl, median, share, timed, times, withHome } from './support.mjs';

const NEXT_CALLS = 40;
const FILE_NAME = /[\w-]{3,}\.(?:go|[jt]sx?|py|rs|java|md|json|toml|ya?ml|sh)\b/g;
const IDENTIFIER = /(?<![\w./-])(?=\w{8})[A-Za-z][a-z\d]+(?:_[a-z\d]+|[A-Z][a-z\d]+)+(?![\w./-])/g;

/** `sessions` is a folder with the homes of Claude Code and Codex in it, as `claude/` and `codex/`. */
export async function briefs({ sessions }) {
  const tallies = { needed: [0, 0], done: [0, 0], midway: [0, 0], repeated: [0, 0] };
  const tally = (name, wanted, isFound) => {
    tallies[name][0] += wanted.filter(isFound).length;
    tallies[name][1] += wanted.length;
  };
  const [sizes, ratios] = [[], []];
  for (const thread of readThreads(sessions)) {
    const cuts = thread.rows.flatMap((row, at) => (row.isCompactSummary || row.type === 'compacted' ? at : []));
    await withHome((home) => {
      for (const [index, cut] of cuts.entries()) {
        const { given, slowest } = replayCompaction(home, thread, cut);
        sizes.push(Buffer.byteLength(given));
        ratios.push(slowest / home.nodeStart());
        const kept = JSON.stringify(thread.rows[cut]).replaceAll('\\n', ' ');
        if (thread.host === 'codex') {
          const keptPhrases = new Set(phrases(kept));
          tally('repeated', phrases(given), (phrase) => keptPhrases.has(phrase));
          continue;
        }
        const [before, after] = [thread.rows.slice(0, cut), thread.rows.slice(cut + 1, cuts[index + 1])];
        const isDropped = (name) => !kept.includes(name);
        tally('needed', soughtAgain(before, after).filter(isDropped), (name) => given.includes(name));
        tally('done', changes(before).filter(isDropped), (name) => given.includes(name));
      }
      const prompts = thread.rows.flatMap((row, at) => (isPrompt(row) ? at : []));
      if (cuts.length > 0 || prompts.length < 5) return;
      const cut = prompts[Math.floor((2 * prompts.length) / 3)];
      writeUpTo(home, thread, cut);
      const { brief } = home.json(['recall', '--thread', thread.id]);
      tally('midway', soughtAgain(thread.rows.slice(0, cut), thread.rows.slice(cut)), (name) => brief.includes(name));
    });
  }
  const figure = (name, label, least) =>
    share(label, tallies[name][0] / tallies[name][1], least, `of ${tallies[name][1]}`);
  return [
    figure('needed', 'After a compaction: dropped names that were sought next, given back', 90),
    figure('done', 'After a compaction: dropped edited files and commits, given back', 95),
    figure('midway', 'In mid-thread: names that were sought next, in the brief', 90),
    { ...figure('repeated', 'After a Codex compaction: phrases that Codex had kept'), most: 15 },
    { name: 'The most that followed one compaction', value: Math.max(...sizes) / 1000, unit: ' KB', most: 9.6 },
    times(
      `The slower hook after a compaction, median of ${ratios.length}`,
      median(ratios),
      6,
      `at most ${Math.max(...ratios).toFixed(1)}x`,
    ),
  ];
}

export function* readThreads(folder) {
  const names = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => /^(?:claude|codex).*[\da-f-]{36}\.jsonl$/.test(name));
  if (names.length === 0) throw new Error(`${folder} has no transcripts under claude/ or codex/.`);
  for (const name of names.sort()) {
    const lines = fs.readFileSync(path.join(folder, name), 'utf8').split('\n').filter(Boolean);
    yield { name, host: name.split(path.sep)[0], id: name.slice(-42, -6), rows: lines.map((line) => JSON.parse(line)) };
  }
}

export function writeUpTo(home, { name, rows }, end) {
  fs.rmSync(path.join(home.root, name), { force: true });
  return home.write(name, jsonl(rows.slice(0, end)));
}

/** Calls the hooks as the host does. All but the last few records are imported first, as earlier hooks would have. */
function replayCompaction(home, thread, cut) {
  home.cli(['import', writeUpTo(home, thread, Math.max(1, cut - 20))]);
  const boundary = thread.rows.slice(0, cut).findLastIndex((row) => row.subtype === 'compact_boundary');
  const start = { hook_event_name: 'SessionStart', source: 'compact' };
  const calls =
    thread.host === 'codex'
      ? [[cut + 1, start]]
      : [
          [boundary, start],
          [cut + 1, { hook_event_name: 'UserPromptSubmit' }],
        ];
  const said = [];
  const durations = calls.map(([end, fields]) => {
    const file = home.write(thread.name, '');
    const written = fs.readFileSync(file, 'utf8').split('\n').length - 1;
    home.write(thread.name, jsonl(thread.rows.slice(written, end)));
    const input = JSON.stringify({ session_id: thread.id, transcript_path: file, cwd: home.cwd, ...fields });
    return timed(() => said.push(String(home.cli(['hook', thread.host], { input }))));
  });
  const given = said.map((json) => (json ? JSON.parse(json).hookSpecificOutput.additionalContext : '')).join('');
  return { given, slowest: Math.max(...durations) };
}

const isPrompt = ({ type, isMeta, message }) =>
  type === 'user' && !isMeta && typeof message.content === 'string' && !message.content.startsWith('<');
const blocksIn = (rows, type) =>
  rows
    .filter((row) => !row.isSidechain)
    .flatMap((row) => row.message?.content ?? [])
    .filter((block) => block.type === type);

/** The file names and identifiers in the next tool calls that earlier calls had named too. */
function soughtAgain(before, after) {
  const namesIn = (calls) => {
    const targets = calls.map(({ input }) =>
      [input.file_path, input.pattern, input.path, input.command?.includes('\n') ? '' : input.command].join(' '),
    );
    return new Set(targets.flatMap((text) => [...(text.match(FILE_NAME) ?? []), ...(text.match(IDENTIFIER) ?? [])]));
  };
  const used = namesIn(blocksIn(before, 'tool_use'));
  return [...namesIn(blocksIn(after, 'tool_use').slice(0, NEXT_CALLS))].filter((name) => used.has(name));
}

/** The names of the project's files that were edited, and the hashes of the commits that were made. */
function changes(rows) {
  const edits = blocksIn(rows, 'tool_use').filter(({ name }) => name === 'Edit' || name === 'Write');
  const files = edits
    .map(({ input }) => input.file_path ?? '')
    .filter((file) => file && !/\/tmp\/|\/\.claude\//.test(file));
  const outputs = blocksIn(rows, 'tool_result').map(({ content }) => (typeof content === 'string' ? content : ''));
  const hashes = outputs.flatMap((output) => /^\[\S+ ([\da-f]{7})/m.exec(output)?.[1] ?? []);
  return [...new Set([...files.map((file) => path.basename(file)), ...hashes])];
}

/** Every run of eight words. */
function phrases(text) {
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return words.slice(7).map((_, at) => words.slice(at, at + 8).join(' '));
}
