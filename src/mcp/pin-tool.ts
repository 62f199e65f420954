import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { pin, unpin } from '../app/pin.js';
import { UsageError } from '../core/errors.js';
import { sync } from '../import/sync.js';
import { requireInProject } from '../threads/project-guard.js';
import { ASKS_FIRST, optionalText } from './memory-tools.js';
import type { Session } from './session.js';

export function addPinTool(server: McpServer, session: Session): void {
  const context = session.syncedContext;
  server.registerTool(
    'ctx_pin',
    {
      description:
        "Keep one short, lasting fact for this project's later sessions, as your note. Not for progress or to-dos.",
      inputSchema: {
        text: optionalText,
        replaces: optionalText.describe('The ref of a note that this corrects'),
        from: optionalText.describe("Its source's ref. Without text, that record's text is kept"),
        remove: optionalText.describe('Instead, the ref of a note that no longer holds'),
      },
      annotations: ASKS_FIRST,
    },
    ({ text, replaces, from, remove }, call) =>
      session.answer(call, () => {
        sync(session.context);
        if (remove !== undefined) {
          if (text ?? replaces ?? from) throw new UsageError('Give remove alone. To correct a note, use replaces.');
          unpin(context, [remove], { agent: true });
          return `Removed ${remove}.`;
        }
        requireInProject(context, from === undefined ? [] : [from], undefined);
        const { ref, by, added, replaced } = pin(context, text, { replaces, from, agent: true });
        const whose = by === 'user' ? "the user's pin" : "an agent's note";
        const instead = replaced.length > 0 ? `, in place of ${replaced.join(', ')}` : '';
        return `${added ? 'Kept' : 'Already kept'} as ${whose}, ${ref}${instead}.`;
      }),
  );
}
