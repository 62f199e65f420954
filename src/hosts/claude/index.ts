import path from 'node:path';
import type { ImportEvent } from '../../core/events.js';
import { userHome } from '../../io/files.js';
import { bookmark, hasOnlyGrown, start, type Bookmark } from '../../io/json-lines.js';
import type { Cursor, Host, ReadResult, Transcript } from '../host.js';
import { readLineEvents } from '../lines.js';
import { claudeClones } from './clone.js';
import { discoverSessions, findSources, groupSessions, readCwd } from './files.js';
import { readLine } from './line.js';
import { runtime } from './runtime.js';
import { newSession, type Session } from './session.js';
import { claudeSetup } from './setup.js';
import { skimSession } from './skim.js';

interface ClaudeCursor extends Cursor {
  mark: Bookmark;
  session: Session;
}

export const claude: Host = {
  name: 'claude',
  title: 'Claude Code',
  home: (env) => env.CLAUDE_CONFIG_DIR || path.join(userHome(env), '.claude'),
  discover: discoverSessions,
  recognizes: (head) =>
    head.some(
      (line) =>
        typeof line.type === 'string' &&
        !['message', 'command', 'state'].includes(line.type) &&
        ['parentUuid', 'leafUuid', 'sessionId'].some((key) => key in line),
    ),
  group: groupSessions,
  readCwd,
  findSources,
  readerVersion: 3,
  read: readSession,
  skim: skimSession,
  clones: claudeClones,
  setup: claudeSetup,
  runtime,
};

function* readSession(
  { id, files: [file = ''] }: Transcript,
  cursor: Cursor | null,
): Generator<ImportEvent, ReadResult> {
  const saved = cursor as ClaudeCursor | null;
  const resumed = saved && hasOnlyGrown(file, saved.mark) ? saved : null;
  const session = { ...(resumed?.session ?? newSession(id)), file };
  const position = resumed ? { ...resumed.mark } : start();

  yield { type: 'thread', host: 'claude', id };
  yield* readLineEvents(file, position, (record) => readLine(session, record));
  const next: ClaudeCursor = { mark: bookmark(file, position), session };
  return { cursor: next, fromStart: !resumed };
}
