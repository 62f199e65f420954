import type { RecordEvent } from '../../core/events.js';
import type { CommandRecord } from '../../core/records.js';
import { commandEvent, type Identity } from '../notes.js';
import { readFullOutput } from './files.js';
import { stripHookContext } from './parts.js';

const TRUNCATED = /^Output too large\.[^\n]*?For full output see: ([^\n]*)\n/;
const WRAPPER = /^<untrusted_context[^>\n]*>\n([^]*)\n<\/untrusted_context>$/;
/** Older versions open with the command and its folder. */
const OPENING = /^(?:Command: [^]*?\nDirectory: [^\n]*\n)?Output: /;
/** The lines that can follow the output, last first. Older versions write them all, with `(none)`. */
const TRAILER = ['Process Group PGID', 'Background PIDs', 'Signal', 'Exit Code'];
const STOPPED = /^Command was (?:automatically )?cancelled [^\n]*?(?:before it was cancelled[.:]\n?)/;
const TYPED =
  /^I ran the following shell command:\n```sh\n([^]*?)\n```\n\nThis produced the following result:\n```\n([^]*)\n```$/;
const TYPED_STATUS = /^Command (?:exited with code (-?\d+)|was cancelled|terminated by signal: \w+)\.(?:\n|$)/;

/** A tool's result without the tags that tell the model not to trust it. */
export function stripUntrustedTags(text: string): string {
  return WRAPPER.exec(text)?.[1]?.replaceAll('&lt;/untrusted_context&gt;', '</untrusted_context>') ?? text;
}

/** The call's status is `success` even if the command failed, so the text is parsed. A refused call yields nothing. */
export function* readShellCall(
  base: Omit<CommandRecord, 'exitCode'>,
  result: string,
  file: string,
): Generator<RecordEvent, void> {
  const cut = TRUNCATED.exec(result);
  const whole = cut ? readFullOutput(file, cut[1] ?? '') : result;
  const text = stripUntrustedTags(stripHookContext(whole ?? result.slice(cut?.[0].length)));
  const record: CommandRecord = { ...base, exitCode: null, cutByHost: whole === undefined || undefined };
  const stopped = STOPPED.exec(text);
  const opening = OPENING.exec(text);
  if (stopped) yield commandEvent({ ...record, failed: true }, text.slice(stopped[0].length));
  else if (opening) {
    const { output, ...status } = splitTrailer(text.slice(opening[0].length));
    yield commandEvent({ ...record, ...status }, output === '(empty)' ? '' : output);
  } else if (!/^\[Operation Cancelled\]|^Tool (?:execution|")|denied|^params/i.test(text.slice(0, 200)))
    yield commandEvent(record, text);
}

/** The message that Gemini CLI writes for a `!command`, if this is one. */
export function readUserCommand(text: string, identity: Identity, cwd: string | undefined): RecordEvent | undefined {
  const [, command, result] = TYPED.exec(text)?.map((part) => part.replace(/\\([\\`])/g, '$1')) ?? [];
  if (command === undefined || result === undefined) return undefined;
  const status = TYPED_STATUS.exec(result);
  const output = result.slice(status?.[0].length);
  const exitCode = !status ? 0 : status[1] === undefined ? null : Number(status[1]);
  const cutByHost = output.endsWith('\n... (truncated)') || undefined;
  const original = output === '(Command produced no output)' ? '' : output;
  return commandEvent({ ...identity, command, cwd, exitCode, byUser: true, cutByHost }, original);
}

/** Exit code 0 is not printed, so it is assumed only for a process that ran and got no signal. */
function splitTrailer(text: string): { output: string; exitCode: number | null; failed?: true } {
  let output = text;
  const [group, , signal, code] = TRAILER.map((label) => {
    const line = output.slice(output.lastIndexOf('\n') + 1);
    if (line === output || !line.startsWith(`${label}: `)) return undefined;
    output = output.slice(0, -line.length - 1);
    return line.slice(label.length + 2);
  });
  output = output.replace(/\nError: \(none\)$/, '');
  if (/^-?\d+$/.test(code ?? '')) return { output, exitCode: Number(code) };
  if (signal !== undefined && signal !== '(none)') return { output, exitCode: null, failed: true };
  return { output, exitCode: group !== undefined && code === undefined ? 0 : null };
}
