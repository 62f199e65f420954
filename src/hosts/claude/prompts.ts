import { recordId } from '../../core/ids.js';
import { obj, objects, str, strings, type Json } from '../../core/json.js';
import type { Events } from '../lines.js';
import { commandEvent, textNote, type Identity } from '../notes.js';
import { readUserText } from '../user-text.js';
import { readNotification } from './bash.js';
import { readAutomation } from './facts.js';
import { readGoalOutput } from './plans.js';
import type { Session } from './session.js';
import { addLink, addPrompt, hasPrompt } from './tree.js';
import { readTag } from './user-text.js';

const HOST_TEXT =
  /^(?:<(?:local-command-\w+|system-reminder|ide_\w+|user-prompt-submit-hook|bash-notification|agent-notification|teammate-message)[ >]|Caveat: The messages below were generated|Unknown (?:slash command|skill): |Stop hook feedback:)/;
const LEADING_CONTEXT = /^\s*<(system-reminder|ide_\w+)>[^]*?<\/\1>\s*/;
/** Commands that Claude Code runs itself, and that never reach the agent as a request. */
const BUILT_IN =
  /^\/?(?:add-dir|agents|branch|clear|compact|config|context|cost|doctor|effort|exit|export|fork|help|hooks|ide|login|logout|mcp|memory|model|permissions|plugin|quit|rename|resume|rewind|status|theme|usage)$/;

/** Reads a record in the user's role, which a person or a program may have written. */
export function* readPrompt(session: Session, record: Json, content: unknown, identity: Identity): Events {
  const uuid = str(record.uuid) ?? '';
  const text = readPromptText(content);
  const { afterCaveat } = session;
  session.afterCaveat = /^(?:<local-command-caveat>|Caveat: The messages below)/.test(text);
  const origin = obj(record.origin).kind ?? (record.promptSource === 'system' ? 'system' : 'human');
  const typed = text.startsWith('<bash-input>') ? readTag(text, 'bash-input') : undefined;
  const words =
    record.isMeta === true || origin !== 'human' ? undefined : (typed ?? extractUserText(text, afterCaveat === true));

  if (words === undefined) {
    addLink(session.tree, uuid, record.parentUuid);
    if (text.startsWith('<task-notification>')) yield* readNotification(session, text, identity);
    else if (/^<bash-std(?:out|err)>/.test(text)) yield* readTypedOutput(session, text);
    else if (text.startsWith('<local-command-')) yield* readGoalOutput(session, identity, text);
    else if (text && (origin !== 'human' || text.startsWith('<teammate-message')))
      yield textNote(identity, 'notice', text);
    return;
  }
  if (session.subagent) {
    // A subagent's prompt can share its uuid with the user's message in the parent thread, so it gets another id.
    yield textNote({ ...identity, id: recordId('task', identity.id) }, 'task', words);
    return;
  }
  if (hasPrompt(session.tree, identity.id)) return;
  // A message typed in the middle of a turn can have any of its records as parent, and is never a rewind.
  const parent = record.attachment ? undefined : record.parentUuid;
  yield* addPrompt(session.tree, identity.id, uuid, parent);
  yield* readAutomation(session, record);
  session.earlyResults = [];
  if (typed !== undefined) {
    session.typed = { ...identity, command: typed, cwd: str(record.cwd) };
    yield commandEvent({ ...session.typed, exitCode: null, byUser: true, running: true }, '');
    return;
  }
  const plan = str(record.planContent);
  if (plan) session.plan = { text: plan };
  yield* readUserText(identity, words, { plan });
}

/** The text of a prompt without the context that editors and older versions put in front of it. */
function readPromptText(content: unknown): string {
  const blocks = objects(content);
  const texts = typeof content === 'string' ? [content] : strings(blocks.map((block) => block.text));
  const own = texts
    .map((each) => withoutContext(each).replace(/^\[Request interrupted by user[^\]]*\]\s*/, ''))
    .filter((each) => each.trim());
  return own.length === 0 && blocks.some((block) => block.type === 'image') ? '[image]' : own.join('\n');
}

function withoutContext(text: string): string {
  let rest = text;
  while (LEADING_CONTEXT.test(rest)) rest = rest.replace(LEADING_CONTEXT, '');
  return rest;
}

function extractUserText(text: string, afterCaveat: boolean): string | undefined {
  if (!text || HOST_TEXT.test(text) || /^<(?:task-notification|bash-std(?:out|err))>/.test(text)) return undefined;
  if (!/^<command-(?:name|message)>/.test(text)) return /^\/compact(?:\s|$)/.test(text) ? undefined : text;
  const name = readTag(text, 'command-name') ?? '';
  const args = readTag(text, 'command-args')?.trim() ?? '';
  // A skill's record starts with <command-message>, and a local command's with <command-name>.
  if (BUILT_IN.test(name) || (text.startsWith('<command-name>') && (afterCaveat || !args))) return undefined;
  return `${name.startsWith('/') ? '' : '/'}${name} ${args}`.trim();
}

/** The transcript has no exit code for a `!command`. */
function* readTypedOutput(session: Session, text: string): Events {
  if (!session.typed) return;
  const original = [readTag(text, 'bash-stdout'), readTag(text, 'bash-stderr')].filter(Boolean).join('\n');
  yield commandEvent({ ...session.typed, exitCode: null, byUser: true }, original);
  delete session.typed;
}
