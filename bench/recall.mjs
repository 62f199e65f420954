// Whether questions about real sessions get their answers. This is the main measure of ranking.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { mean, modelArguments, readJson, ROOT, share, withHome } from './support.mjs';

/** The kinds of question that have an answer, and count in the totals. */
const ANSWERED = ['natural', 'paraphrase', 'identifier'];
const LIMIT = 10;
const TOP = 5;

/**
 * `sessions` is a folder of transcripts, with an `index.json` of `{id, place}` and a `questions.json` of
 * `{sessions: [id], questions: [{q, kind, session, gold}]}`. A record answers a question if it is in that session, or in
 * one of `otherSessions`, and holds one of the strings in `gold`, `also` or `pooled`.
 */
export function recall({ sessions: folder, model }) {
  if (!folder) throw new Error('The recall suite needs the data: --sessions <folder>');
  const { sessions, questions } = readJson(folder, 'questions.json');
  const places = new Map(readJson(folder, 'index.json').map(({ id, place }) => [id, path.resolve(folder, place)]));
  return withHome(async (home) => {
    home.cli(['import', ...sessions.map((id) => places.get(id))]);
    home.embed(modelArguments(model));
    const [hybrid, words] = [await askAll(home, 'hybrid', questions), await askAll(home, 'words', questions)];
    const figure = (name, measure, kinds, least, form = 'plain') => {
      const pick = (rows) => rows.filter((row) => kinds.includes(row.kind) && row[form]);
      const score = (rows) => mean(pick(rows).map((row) => Number(row[form][measure])));
      const note = `by words alone ${(100 * score(words)).toFixed(1)}%; ${pick(words).length} questions`;
      return pick(words).length > 0 ? [share(name, score(hybrid), least, note)] : [];
    };
    return [
      figure('Answering record in the top 5', 'found', ANSWERED, 65),
      ...ANSWERED.map((kind) => figure(`  of ${kind} questions`, 'found', [kind])),
      figure('Answering record first', 'first', ANSWERED),
      figure('Answer shown in the top 5', 'shown', ANSWERED, 62),
      figure('With two more wordings: answering record in the top 5', 'found', ANSWERED, undefined, 'reworded'),
      figure('With two more wordings: answer shown in the top 5', 'shown', ANSWERED, undefined, 'reworded'),
      figure('Subject that never came up is flagged', 'flagged', ['absent'], 80),
      figure('Natural question is flagged, though it has an answer', 'flagged', ['natural']),
    ].flat();
  });
}

/** Asks each question alone (`plain`) and, if `wordings.json` has other wordings of it, with those (`reworded`). */
async function askAll(home, mode, questions) {
  const { wordings } = readJson(ROOT, 'bench', 'wordings.json');
  const { openMemory } = await import(pathToFileURL(path.join(ROOT, 'dist', 'index.js')).href);
  const memory = openMemory({ cwd: home.cwd, env: home[mode] });
  try {
    const threads = await memory.threads({ all: true, subagents: true });
    const parents = new Map(threads.map(({ id, parent }) => [id, parent]));
    const ask = async (question, also) => {
      const answer = await memory.recall(question.q, { all: true, limit: LIMIT, also });
      if (mode === 'hybrid' && answer.mode !== 'hybrid') throw new Error(answer.note);
      return judge(memory, parents, question, answer);
    };
    const rows = [];
    for (const question of questions) {
      const also = wordings[createHash('sha256').update(question.q).digest('hex').slice(0, 8)];
      rows.push({ kind: question.kind, plain: await ask(question), reworded: also && (await ask(question, also)) });
    }
    return rows;
  } finally {
    memory.close();
  }
}

async function judge(memory, parents, question, { results, note = '' }) {
  const { q, session, otherSessions = [], gold = [], also = [], pooled = [] } = question;
  const flatten = (text) => text.replace(/\s+/g, ' ');
  const hasAnswer = (text) => [...gold, ...also, ...pooled].some((each) => flatten(text).includes(flatten(each)));
  const isInSession = (id) => Boolean(id) && ([session, ...otherSessions].includes(id) || isInSession(parents.get(id)));
  const isAnswer = async ({ ref, thread, text }) => {
    if (!isInSession(thread)) return false;
    const whole = await memory.show(ref);
    return hasAnswer(text) || hasAnswer(`${whole.command ?? ''}\n${whole.text}`);
  };
  const top = results.slice(0, TOP);
  const answers = await Promise.all(top.map(isAnswer));
  return {
    first: answers[0] === true,
    found: answers.includes(true),
    shown: top.some(({ text }) => hasAnswer(text)),
    flagged: results.length === 0 || (q.match(/[\w.-]{3,}/g) ?? []).some((word) => note.includes(`"${word}"`)),
  };
}
