// Whether the right record comes first, among recorded outputs and in LoCoMo's conversations.
import fs from 'node:fs';
import path from 'node:path';
import { jsonl, mean, modelArguments, readJson, ROOT, share, withHome } from './support.mjs';

export function outputs({ model }) {
  const { outputs: questions, unrelated } = readJson(ROOT, 'bench', 'questions.json');
  const labelled = (from, to) =>
    Object.entries(questions).flatMap(([id, all]) =>
      all.slice(from, to).map((question) => ({ question, wanted: [id] })),
    );
  return withRecords(recordedOutputs(), model, (ask) => {
    const figure = (name, least, asked, limit, score = foundShare) => {
      const [hybrid, words] = ['hybrid', 'words'].map((mode) => mean(ask(asked, limit, mode).map(score)));
      return share(name, hybrid, least, `by words alone ${(100 * words).toFixed(1)}%; ${asked.length} questions`);
    };
    const strangers = unrelated.map((question) => ({ question }));
    return [
      figure('Command found by an identifier, top 3', 95, labelled(0, 1), 3),
      figure('Command found by a paraphrase, top 5', 60, labelled(1), 5),
      figure('Unrelated query finds nothing', undefined, strangers, 5, ({ found }) => Number(found.length === 0)),
    ];
  });
}

export function recordedOutputs() {
  const folder = path.join(ROOT, 'fixtures', 'outputs');
  return fs
    .readdirSync(folder)
    .filter((id) => fs.existsSync(path.join(folder, id, 'case.json')))
    .map((id) => {
      const { command, exitCode } = readJson(folder, id, 'case.json');
      return {
        type: 'command',
        thread: id,
        id,
        command,
        exitCode,
        output: fs.readFileSync(path.join(folder, id, 'output.txt'), 'utf8'),
      };
    });
}

/** LoCoMo's questions of categories 1 to 4; the fifth has no answers. Each conversation gets a store of its own. */
export async function locomo({ locomo: file, model }) {
  if (!file)
    throw new Error('The locomo suite needs the data: --locomo <locomo10.json>, from github.com/snap-research/locomo');
  const scores = { hybrid: [], words: [] };
  for (const { conversation, qa } of readJson(file)) {
    const sessions = Object.keys(conversation).filter((name) => /^session_\d+$/.test(name));
    const records = sessions.flatMap((session) => turnsOf(conversation, session));
    const ids = new Set(records.map(({ id }) => id));
    const asked = qa
      .filter(({ category }) => category !== 5)
      .map(({ question, evidence }) => ({
        question,
        wanted: turnIdsIn(evidence.join(' ')).filter((id) => ids.has(id)),
      }))
      .filter(({ wanted }) => wanted.length > 0);
    await withRecords(records, model, (ask) => {
      for (const mode of ['hybrid', 'words']) scores[mode].push(...ask(asked, 10, mode).map(foundShare));
    });
  }
  const note = `by words alone ${(100 * mean(scores.words)).toFixed(1)}%; ${scores.words.length} questions`;
  return [share('LoCoMo evidence turns in the top 10', mean(scores.hybrid), 75, note)];
}

function turnsOf(conversation, session) {
  const day = /\d+ \w+, \d{4}/.exec(conversation[`${session}_date_time`])[0];
  return conversation[session].map(({ speaker, dia_id: id, text, blip_caption: picture }) => ({
    type: 'message',
    thread: session,
    id,
    at: new Date(`${day} 12:00`).toISOString(),
    role: speaker === conversation.speaker_a ? 'user' : 'assistant',
    text: `${speaker}: ${text}${picture ? ` [${picture}]` : ''}`,
  }));
}

/** The labels spell a turn's id in several ways. */
function turnIdsIn(text) {
  return [
    ...new Set([...text.matchAll(/(\d+):(\d+)/g)].map(([, session, turn]) => `D${Number(session)}:${Number(turn)}`)),
  ];
}

function foundShare({ wanted, found }) {
  return wanted.filter((id) => found.includes(id)).length / wanted.length;
}

function withRecords(records, model, work) {
  return withHome((home) => {
    home.cli(['import', home.write('records.jsonl', jsonl(records))]);
    home.embed(modelArguments(model));
    return work((asked, limit, mode) => {
      const input = asked.map(({ question }) => question.trim()).join('\n');
      const answers = home.json(['recall', '--queries', '-', '--limit', String(limit)], { env: home[mode], input });
      if (mode === 'hybrid' && answers[0].mode !== 'hybrid') throw new Error(answers[0].note);
      return asked.map((each, at) => ({ ...each, found: answers[at].results.map((hit) => hit.externalId) }));
    });
  });
}
