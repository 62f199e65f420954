import { sanitize } from '../core/frame.js';
import { formatRef } from '../core/ids.js';
import { iso } from '../core/time.js';
import { excerpt } from './excerpt.js';
import type { View } from './quotes.js';
import { listChecks } from './turn-checks.js';
import { turnPart } from './turn-part.js';
import type { Turn } from './turns.js';

/** A turn as `log --turns` gives it. Its texts are masked. */
export interface TurnInfo {
  /** The ref of its first record. */
  ref: string;
  at: string | null;
  /** The user's message; or the goal, plan or notice that set the agent to work. Null if the thread starts with neither. */
  request: string | null;
  requestBy: 'user' | 'other' | null;
  /** The agent's closing message, and the gist of it. Null if there is none. */
  answer: string | null;
  conclusion: string | null;
  /** The files that it edited. */
  files: string[];
  commits: { hash: string | null; subject: string }[];
  pullRequests: string[];
  /** How its last checks ended. */
  checks: string[];
  /** All of this in a few lines. */
  text: string;
}

const TEXT_BYTES = 1200;
const CONCLUSION_BYTES = 240;

/** @internal */
export function describeTurn(turn: Turn, view: View, textBytes = TEXT_BYTES): TurnInfo {
  const { quoter } = view;
  const { request, answer, steps, edited, git } = turn;
  const first = (request ?? steps[0])?.record;
  const said = answer && quoter.quote(answer.record.text);
  return {
    ref: first ? formatRef(first) : '',
    at: iso(first?.at ?? null),
    request: request ? quoter.quote(request.record.text).text : null,
    requestBy: request ? (request.record.type === 'message' ? 'user' : 'other') : null,
    answer: said?.text ?? null,
    conclusion: said ? excerpt(said.sentences(), CONCLUSION_BYTES) : null,
    files: edited.map((file) => quoter.quote(file).text),
    commits: git.flatMap((event) =>
      event.kind === 'commit' ? { hash: event.hash ?? null, subject: sanitize(event.subject) } : [],
    ),
    pullRequests: git.flatMap((event) => (event.kind === 'pull-request' ? event.url : [])),
    checks: listChecks(turn),
    text: turnPart(turn, view, { lead: '', indent: '', weight: 1, withRequest: true }).render(textBytes),
  };
}
