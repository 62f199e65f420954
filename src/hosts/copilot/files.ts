import fs from 'node:fs';
import path from 'node:path';
import { recordId } from '../../core/ids.js';
import { obj, str, tryParse, type Json } from '../../core/json.js';
import { listFolder } from '../../io/files.js';
import { readFirstRecords } from '../../io/json-lines.js';
import type { Transcript } from '../host.js';
import { readPlainFile } from '../side-files.js';
import { transcriptPath } from './runtime.js';

const TRANSCRIPT = /[/\\]session-state[/\\]([^/\\]+)[/\\]events\.jsonl$/;
const OUTPUT_NAME = /[/\\]\d+-copilot-tool-output-[\w-]+\.txt$/;

export function discoverSessions(home: string): Transcript[] {
  const files = listFolder(path.join(home, 'session-state')).map(({ name }) => transcriptPath(home, name));
  // A session's folder is made before its first message.
  return groupSessions(files.filter((file) => fs.existsSync(file)));
}

export function groupSessions(files: string[]): Transcript[] {
  const byId = new Map(files.map((file) => [TRANSCRIPT.exec(file)?.[1] ?? readSessionId(file), file]));
  return [...byId].map(([id, file]) => ({ host: 'copilot', id, files: [file] }));
}

export function readCwd({ files: [file = ''] }: Transcript): string | undefined {
  return str(obj(obj(readFirstRecords(file, 1).find(isHeader)?.data).context).cwd);
}

export function isHeader(line: Json): boolean {
  return line.type === 'session.start' && typeof obj(line.data).sessionId === 'string';
}

/** The file beside a transcript from which Copilot CLI lists a session. It is a flat YAML map. */
export function metadataPath(transcript: string): string {
  return path.join(path.dirname(transcript), 'workspace.yaml');
}

/** The name that the user gave the session. One that Copilot CLI chose may be only the first message. */
export function readTitle(transcript: string): string | undefined {
  const text = readPlainFile(metadataPath(transcript)) ?? '';
  const name = /^user_named: true$/m.test(text) ? /^name: ([^|>\n].*)$/m.exec(text)?.[1] : undefined;
  if (name?.startsWith('"')) return str(tryParse(name));
  return name?.startsWith("'") ? name.slice(1, -1).replaceAll("''", "'") : name;
}

/** Reads a saved long output from the temporary folder. The path is untrusted, so it must look like Copilot CLI's. */
export function readFullOutput(recorded: string): string | undefined {
  return OUTPUT_NAME.test(recorded) ? readPlainFile(recorded) : undefined;
}

function readSessionId(file: string): string {
  const head = readFirstRecords(file, 1);
  return str(obj(head.find(isHeader)?.data).sessionId) ?? `session-${recordId(JSON.stringify(head)).slice(0, 8)}`;
}
