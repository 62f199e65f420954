// Generated data. It is the same in every run, and measures speed, not relevance.
import fs from 'node:fs';
import path from 'node:path';
import { jsonl, ROOT } from './support.mjs';

const SENTENCE = /\b[A-Z][^.|]{40,300}\./g;

export function randomFrom(seed) {
  return () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
}

const pickFrom = (random) => (choices) => choices[Math.floor(random() * choices.length)];
const invent = pickFrom(randomFrom(1));
const inventedWord = () => Array.from({ length: 4 }, () => invent('bdfgjklmnprstvwz') + invent('aeiou')).join('');

/** By rank. The first are in most records, the 50th in one of twelve, and the last in a few dozen of 100,000. */
export const WORDS = ['test', 'error', 'failed', 'build', 'file', ...Array.from({ length: 20_000 }, inventedWord)];

/** Words drawn by Zipf's law. */
export function prose(random, length) {
  return Array.from({ length }, () => WORDS[Math.floor(WORDS.length ** random()) - 1]).join(' ');
}

/** Real technical prose: the sentences of this project's docs. */
export function readDocSentences() {
  return fs
    .readdirSync(path.join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .sort()
    .flatMap((name) => fs.readFileSync(path.join(ROOT, 'docs', name), 'utf8').match(SENTENCE) ?? []);
}

/** Writes messages of 45 words and a path, in threads of 1,000. Gives the file and the size of their text. */
export function writeMessages(home, count) {
  const random = randomFrom(2);
  let [file, bytes] = ['', 0];
  for (let first = 0; first < count; first += 1000) {
    const records = Array.from({ length: Math.min(1000, count - first) }, (_, n) => ({
      type: 'message',
      thread: `t${first / 1000}`,
      id: `m${first + n}`,
      at: new Date(Date.UTC(2026, 0) + (first + n) * 10_000).toISOString(),
      role: n % 10 === 0 ? 'user' : 'assistant',
      text: `${prose(random, 45)} lib/part${first + n}.ts`,
    }));
    bytes += records.reduce((sum, { text }) => sum + text.length, 0);
    file = home.write('messages.jsonl', jsonl(records));
  }
  return { file, bytes };
}

/** Short transcripts, half of Codex and half of Claude Code, in folders as the hosts lay them out. */
export function writeTranscripts(home, count, cwdOf) {
  const random = randomFrom(3);
  for (let n = 0; n < count; n++) {
    const id = `01990000-0000-7000-8000-${String(n).padStart(12, '0')}`;
    const timestamp = new Date(Date.UTC(2026, 0) + n * 3 * 3_600_000).toISOString();
    const [cwd, text, day] = [cwdOf(n), prose(random, 20), timestamp.slice(0, 10)];
    if (n % 2 === 0) {
      const lines = [
        { timestamp, type: 'session_meta', payload: { id, cwd, source: 'cli' } },
        { timestamp, type: 'event_msg', payload: { type: 'user_message', message: text } },
      ];
      home.write(`codex/sessions/${day.replaceAll('-', '/')}/rollout-${day}T00-00-00-${id}.jsonl`, jsonl(lines));
    } else {
      const line = {
        type: 'user',
        uuid: id,
        parentUuid: null,
        sessionId: id,
        cwd,
        timestamp,
        message: { role: 'user', content: text },
      };
      home.write(`claude/projects/${cwd.replace(/\W/g, '-')}/${id}.jsonl`, jsonl([line]));
    }
  }
}

/** A thread of summaries with 30 items each. From one to the next, three items give way to new ones. */
export function summaries(count) {
  const random = randomFrom(4);
  const headings = ['User constraints', 'Files', 'Errors and fixes', 'Decisions', 'Pending tasks'];
  const item = (n) => `- ${prose(random, 14)} in \`lib/part${n}.ts\``;
  const items = Array.from({ length: 30 }, (_, n) => item(n));
  return Array.from({ length: count }, (_, n) => {
    for (let changed = 0; changed < 3; changed++) items[Math.floor(random() * 30)] = item(30 + 3 * n + changed);
    const text = headings
      .map((heading, at) => `## ${heading}\n${items.slice(6 * at, 6 * at + 6).join('\n')}`)
      .join('\n\n');
    const at = new Date(Date.UTC(2026, 0) + n * 3_600_000).toISOString();
    return [
      { type: 'message', thread: 'long', at, role: 'user', text: prose(random, 20) },
      { type: 'state', thread: 'long', at, text },
    ];
  }).flat();
}
