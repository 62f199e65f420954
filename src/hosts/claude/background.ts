import type { ImportEvent } from '../../core/events.js';
import { int, obj, str, type Json } from '../../core/json.js';
import { takeFirst } from '../lines.js';
import { commandEvent, textNote, type Identity } from '../notes.js';
import { readTaskOutput } from './files.js';
import type { Background, Session } from './session.js';
import { readTag } from './user-text.js';

/** A `<task-notification>` ends a background command, or brings a background subagent's report. */
export function* readNotification(session: Session, text: string, identity: Identity): Generator<ImportEvent, void> {
  for (const notice of text.split(/(?<=<\/task-notification>)/)) {
    const job = session.background.find((each) => each.task === readTag(notice, 'task-id'));
    const report = readTag(notice, 'result');
    if (job) {
      const code = /exit code (\d+)\)?$/.exec(readTag(notice, 'summary') ?? '')?.[1];
      job.output = readTaskOutput(job.outputFile, job.task) ?? job.output;
      yield finish(session, job, code === undefined ? null : Number(code));
    } else if (report?.trim()) yield textNote(identity, 'report', report);
  }
}

/** The result of BashOutput (what is new) or TaskOutput (all so far, or a background subagent's report). */
export function* readPoll(
  session: Session,
  identity: Identity,
  input: Json,
  details: Json,
): Generator<ImportEvent, void> {
  const job = session.background.find((each) => each.task === (input.bash_id ?? input.task_id));
  const task = obj(details.task ?? details);
  const report = task.status === 'completed' ? str(task.result) : undefined;
  if (!job && report?.trim()) yield textNote(identity, 'report', report);
  if (!job) return;
  job.output = str(task.output) ?? [job.output, str(task.stdout), str(task.stderr)].filter(Boolean).join('\n');
  if (task.status === 'running') yield commandEvent(job.record, job.output);
  else if (task.status !== undefined) yield finish(session, job, int(task.exitCode) ?? null);
}

function finish(session: Session, job: Background, exitCode: number | null): ImportEvent {
  takeFirst(session.background, (each) => each === job);
  return commandEvent({ ...job.record, exitCode, running: undefined }, job.output);
}
