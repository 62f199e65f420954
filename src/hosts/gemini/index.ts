import path from 'node:path';
import type { ImportEvent } from '../../core/events.js';
import { isObject, tryParse } from '../../core/json.js';
import { readText } from '../../io/chunks.js';
import { userHome } from '../../io/files.js';
import { bookmark, hasOnlyGrown, MAX_LINE_BYTES, start, type Bookmark } from '../../io/json-lines.js';
import type { Cursor, Host, ReadResult, Transcript } from '../host.js';
import { readLineEvents, type Events } from '../lines.js';
import { ChangeLog } from './changes.js';
import { newChat, type Chat } from './chat.js';
import { geminiClones } from './clone.js';
import { readCwd, discoverChats, groupChats, isHeader, isWholeChat } from './files.js';
import { runtime } from './runtime.js';
import { geminiSetup } from './setup.js';

interface GeminiCursor extends Cursor {
  /** Only for a chat that is one change log. */
  mark?: Bookmark;
  chat?: Chat;
}

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  home: (env) => path.join(env.GEMINI_CLI_HOME || userHome(env), '.gemini'),
  discover: discoverChats,
  recognizesFile: isWholeChat,
  recognizes: (head) => head.some((line) => isHeader(line) || '$set' in line),
  group: groupChats,
  readCwd,
  readerVersion: 4,
  read: readChat,
  clones: geminiClones,
  setup: geminiSetup,
  runtime,
};

function* readChat(transcript: Transcript, cursor: Cursor | null): Generator<ImportEvent, ReadResult> {
  const { id, files } = transcript;
  const saved: GeminiCursor = cursor ?? {};
  const [only] = files.length === 1 ? files : [];
  const resumed = only && saved.mark && hasOnlyGrown(only, saved.mark) ? saved : {};
  const chat = { ...(resumed.chat ?? newChat(id)), cwd: readCwd(transcript) };
  let mark: Bookmark | undefined;

  yield { type: 'thread', host: 'gemini', id, cwd: chat.cwd };
  for (const file of files) {
    const log = new ChangeLog(chat, file);
    if (isWholeChat(file)) yield* readWhole(log, file);
    else {
      const position = { ...(resumed.mark ?? start()) };
      yield* readLineEvents(file, position, (change) => log.read(change));
      if (only) mark = bookmark(file, position);
    }
    yield* log.flush();
  }
  // A compaction that is still being written is read again as a whole.
  return { cursor: mark && !chat.inTail ? { mark, chat } : {}, fromStart: !resumed.mark };
}

/** An older chat is a header with all its messages in it, and is written again at each change. */
function* readWhole(log: ChangeLog, file: string): Events {
  const text = readText(file, MAX_LINE_BYTES);
  const whole = tryParse(text ?? undefined);
  if (isObject(whole)) return yield* log.read(whole);
  const reason = text === null ? 'the file is over the limit of 64 MiB' : 'not valid JSON';
  yield { type: 'skip', file, line: 1, reason };
}
