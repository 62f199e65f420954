// How often `status` is right about real summaries. The labels are a model's, and docs/merge.md has the method.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { jsonl, withHome } from './support.mjs';

/** For each summary: `lost` if it dropped a standing rule or a failing check, and `atStake` for those that it could have. */
const LABELS = JSON.parse(fs.readFileSync(path.join(import.meta.dirname, 'loss-labels.json'), 'utf8'));
const BLANK = 'The work goes on.';

export async function losses({ sessions, summaries }) {
  if (!sessions) throw new Error('The suite "losses" needs --sessions, and takes --summaries too.');
  const index = JSON.parse(fs.readFileSync(path.join(sessions, 'index.json'), 'utf8'));
  const transcripts = new Map(index.map(({ id, place }) => [id, path.join(sessions, place)]));
  const inSessions = LABELS.filter(({ thread }) => transcripts.has(thread));
  const inChains = summaries ? LABELS.filter(({ thread }) => fs.existsSync(path.join(summaries, thread))) : [];
  const cut = (blank) => (label) => cutTranscript(transcripts.get(label.thread), label, blank);
  const real = [
    ...(await judge(inSessions, cut(false))),
    ...(await judge(inChains, (label) => cutChain(summaries, label))),
  ];
  const blanked = await judge(inSessions, cut(true));
  return ['tuning', 'held-out'].flatMap((half) => {
    const inHalf = ({ thread }) => halfOf(thread) === half;
    return [
      ...score(`${half} half, real summaries`, real.filter(inHalf), (each) => each.lost),
      ...score(`${half} half, summaries blanked`, blanked.filter(inHalf), (each) => each.atStake.length > 0),
    ];
  });
}

function halfOf(thread) {
  return createHash('sha256').update(thread).digest()[0] % 2 === 0 ? 'tuning' : 'held-out';
}

/** Each label with whether `status` raises an alarm just after that compaction, as the hook would. */
async function judge(labels, contentFor) {
  const judged = [];
  // A store can hold only one cut of a thread, so there is one store for all the first compactions, and so on.
  for (const state of new Set(labels.map((label) => label.state))) {
    await withHome((home) => {
      const round = labels.filter((label) => label.state === state);
      home.cli(['import', ...round.map((label) => home.write(`${label.thread}.jsonl`, contentFor(label)))]);
      const { threads } = home.json(['status', '--all']);
      for (const label of round) {
        const alarm = threads.find(({ id }) => id === label.thread).breaks.find(({ firstBad }) => firstBad === state);
        if (alarm && process.env.VERBOSE) console.error(label.thread, state, label.atStake, alarm.dropped);
        judged.push({ ...label, alarm: alarm !== undefined });
      }
    });
  }
  return judged;
}

/** A Claude Code transcript up to and with that summary. */
function cutTranscript(file, { state }, blank) {
  const lines = fs.readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  const summaries = [...new Map(lines.filter((line) => line.isCompactSummary).map((line) => [line.uuid, line])).keys()];
  const end = lines.findIndex(({ uuid }) => uuid === summaries[Number(state.slice(1)) - 1]);
  if (blank) lines[end].message.content = BLANK;
  return jsonl(lines.slice(0, end + 1));
}

function cutChain(folder, { thread, state }) {
  const read = (number) => fs.readFileSync(path.join(folder, thread, `${number}.txt`), 'utf8');
  return jsonl(
    Array.from({ length: Number(state.slice(1)) }, (_, at) => ({ type: 'state', thread, text: read(at + 1) })),
  );
}

function score(name, judged, isLoss) {
  const alarms = judged.filter(({ alarm }) => alarm);
  const right = alarms.filter(isLoss).length;
  const lost = judged.filter(isLoss).length;
  const ratio = (what, part, whole, rest) =>
    whole > 0
      ? [{ name: `${name}: ${what}`, value: (100 * part) / whole, unit: '%', note: `${part} of ${whole}`, ...rest }]
      : [];
  return [
    ...ratio('alarms without a loss', alarms.length - right, judged.length - lost),
    ...ratio('precision', right, alarms.length, { least: 90 }),
    ...ratio('recall', right, lost),
  ];
}
