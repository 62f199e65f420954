import type { Transcript } from '../host.js';
import { skimLineEvents, type SkimEvent } from '../skim.js';
import { readLine } from './line.js';
import { newSession } from './session.js';

export function skimSession({ id, files: [file = ''] }: Transcript, tailBytes: number): Iterable<SkimEvent> {
  const session = { ...newSession(id), file };
  return skimLineEvents(file, tailBytes, (record) => readLine(session, record));
}
