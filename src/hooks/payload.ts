import { PROBE_EVENT, type HookCall } from '../context/hook-call.js';
import { isObject, tryParse, type Json } from '../core/json.js';
import type { ThreadKey } from '../core/records.js';
import type { HookInput, HostHooks } from '../hosts/runtime.js';

/** What a host told a hook, in terms that are the same for every host. */
export interface Payload extends HookCall, Pick<HookInput, 'event' | 'source' | 'inSubagent' | 'ended'> {
  /** How this host's hooks behave. */
  hooks: HostHooks;
  /** The subagent's own thread, if the hook runs in one and the host names it. `thread` is then its parent. */
  subagent?: ThreadKey;
  /** As the host wrote it. */
  json: Json;
}

/** Ids become parts of file names. */
const USABLE_ID = /^\w[\w.-]{0,199}$/;

/** Parses a hook's input, which may be the test call from `doctor`. Errors never quote it, since it can hold secrets. */
export function parsePayload(host: string, hooks: HostHooks, text: string): Payload | 'probe' {
  const json = tryParse(text.replace(/^\uFEFF/, ''));
  if (!isObject(json))
    throw new Error(
      `malformed payload: ${text.trim() ? `its ${text.length} characters are not a JSON object` : 'it is empty'}`,
    );
  if (json.hook_event_name === PROBE_EVENT) return 'probe';
  const { session = '', subagent = '', transcript, cwd, ...input } = hooks.readPayload(json);
  if (!USABLE_ID.test(session)) throw new Error('malformed payload: it has no usable session_id');
  return {
    ...input,
    hooks,
    json,
    thread: { host, id: session },
    subagent: USABLE_ID.test(subagent) ? { host, id: subagent } : undefined,
    transcript: transcript || undefined,
    cwd: cwd || process.cwd(),
  };
}

/** The call as seen by the agent that will read the answer. Undefined in a subagent that the host does not name. */
export function findOwnCall(payload: Payload): HookCall | undefined {
  return payload.inSubagent ? payload.subagent && { thread: payload.subagent, cwd: payload.cwd } : payload;
}
