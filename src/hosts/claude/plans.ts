/** Plans in prose, to-do lists and the goal. */
import type { ImportEvent } from '../../core/events.js';
import { recordId } from '../../core/ids.js';
import { obj, objects, str, type Json } from '../../core/json.js';
import type { GoalStatus, PlanStatus } from '../../core/records.js';
import type { Events } from '../lines.js';
import { goalNote, planNote, planStep, prosePlanNote, type Identity } from '../notes.js';
import type { Call, Session, ToolResult } from './session.js';

const GOAL_OUTPUT = /^<local-command-stdout>Goal (set|cleared|paused): ([^]*)<\/local-command-stdout>$/;

/** The folder can be moved by a setting, but the file is still named after the session's `slug`. */
export function isPlanFile({ plan, slug }: Session, file: string): boolean {
  if (file === plan.file || /[/\\]\.claude[/\\]plans[/\\][^/\\]+\.md$/.test(file)) return true;
  return slug !== undefined && file.split(/[/\\]/).at(-1) === `${slug}.md`;
}

/** An `ExitPlanMode` call or its result. Versions differ in which of the two holds the text, if either does. */
export function* readPlan(
  { plan }: Session,
  identity: Identity,
  status: PlanStatus,
  input: Json,
  details: Json = {},
): Events {
  plan.text = str(details.plan) ?? str(input.plan) ?? plan.text;
  plan.file = str(details.filePath) ?? str(input.planFilePath) ?? plan.file;
  if (plan.text?.trim()) yield prosePlanNote(identity, plan.text, status, plan.file);
}

/** `TaskCreate` and `TaskUpdate` change one step, and each gives the whole list. */
export function* readTask(
  session: Session,
  identity: Identity,
  { input }: Call,
  { text, details }: ToolResult,
): Events {
  if (details.success === false) return;
  const { tasks } = session;
  const id = str(input.taskId) ?? str(obj(details.task).id) ?? /#(\w+)/.exec(text)?.[1] ?? '';
  const index = tasks.findIndex((task) => task.id === id);
  const known = tasks[index];
  const task = { id, ...planStep(str(input.subject) ?? known?.text ?? `Task ${id}`, input.status ?? known?.status) };
  tasks.splice(known ? index : tasks.length, 1, ...(input.status === 'deleted' ? [] : [task]));
  yield listTasks(session, identity);
}

/** `TaskList` shows what subagents and earlier sessions did to the list, which this transcript lacks. */
export function* readTaskList(session: Session, identity: Identity, details: Json): Events {
  if (!Array.isArray(details.tasks)) return;
  const tasks = objects(details.tasks).map((task) => ({
    id: String(task.id),
    ...planStep(str(task.subject) ?? '', task.status),
  }));
  tasks.sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
  if (JSON.stringify(tasks) === JSON.stringify(session.tasks)) return;
  session.tasks = tasks;
  yield listTasks(session, identity);
}

/** What `/goal` printed. */
export function* readGoalOutput(session: Session, identity: Identity, text: string): Events {
  const [, verb, objective] = GOAL_OUTPUT.exec(text) ?? [];
  if (objective) yield* setGoal(session, identity, objective, verb === 'set' ? 'active' : (verb as GoalStatus));
}

/** A `goal_status` attachment is a check of the goal. A `sentinel` only marks that it was set or cleared. */
export function* readGoalStatus(
  session: Session,
  identity: Identity,
  { condition, met, failed, sentinel }: Json,
): Events {
  if (typeof condition !== 'string') return;
  const ended = sentinel === true ? 'cleared' : 'complete';
  yield* setGoal(session, identity, condition, failed === true ? 'cleared' : met === true ? ended : 'active');
}

function setGoal(session: Session, identity: Identity, objective: string, status: GoalStatus): ImportEvent[] {
  const before = session.goal;
  session.goal = recordId(objective.trim(), status);
  return session.goal === before ? [] : [goalNote(identity, objective.trim(), status)];
}

function listTasks({ tasks, lacksStart }: Session, identity: Identity): ImportEvent {
  const steps = tasks.map((task) => planStep(task.text, task.status));
  return { ...planNote(identity, steps), secondhand: lacksStart };
}
