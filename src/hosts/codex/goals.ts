/** The objective of `/goal`, and the plans of plan mode. */
import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { str, type Json } from '../../core/json.js';
import type { GoalStatus } from '../../core/records.js';
import type { Events } from '../lines.js';
import { goalNote, prosePlanNote, type Identity } from '../notes.js';
import { contentId, type Session } from './session.js';

/** What Codex's terminal interface sends when the user accepts a plan. */
const APPROVAL = 'Implement the plan.';
/** The message that tells the agent to continue with an active goal. */
const CONTINUATION =
  /^<(?:codex_internal_context source="goal"|goal_context)>[^]*?<(?:untrusted_)?objective>\n([^]*?)\n<\/(?:untrusted_)?objective>/;

/** Reads a goal from an event or a tool result. Codex repeats it whenever its token count changes. */
export function* readGoal(session: Session, goal: Json, at: number | null): Events {
  const objective = str(goal.objective) ?? session.goal?.objective;
  // A goal that is blocked, or has run into a limit, waits for the user like a paused one.
  const status = goal.status === 'active' || goal.status === 'complete' ? goal.status : 'paused';
  if (objective?.trim() && goal.status !== undefined) yield* setGoal(session, objective, status, at);
}

export function* clearGoal(session: Session, at: number | null): Events {
  if (session.goal) yield* setGoal(session, session.goal.objective, 'cleared', at);
}

/** What Codex tells the model of the goal. Clearing one leaves no other trace in the rollout. */
export function* readGoalContext(session: Session, text: string, at: number | null): Events {
  if (/^<codex_internal_context source="user_goal">\s*User cleared the goal/.test(text)) yield* clearGoal(session, at);
  const objective = session.goal ? undefined : CONTINUATION.exec(text)?.[1];
  if (objective) yield* setGoal(session, objective, 'active', at);
}

export function* readProposedPlan(session: Session, text: string, at: number | null): Events {
  session.plan = text;
  yield prosePlanNote({ id: contentId(session, 'plan', text), at }, text, 'waiting');
}

/** Call for each user message. Only the first one after a plan can approve it. */
export function* readApproval(session: Session, { id, at }: Identity, text: string): Events {
  const { plan } = session;
  delete session.plan;
  if (plan && text.trim() === APPROVAL) yield prosePlanNote({ id: recordId(id, 'approved'), at }, plan, 'approved');
}

function setGoal(session: Session, objective: string, status: GoalStatus, at: number | null): ImportEvent[] {
  if (session.goal?.objective === objective && session.goal.status === status) return [];
  session.goal = { objective, status };
  return [goalNote({ id: contentId(session, `goal ${status}`, objective), at }, objective, status)];
}
