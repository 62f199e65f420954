import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { history } from '../app/history.js';
import { frame } from '../core/frame.js';
import { describeNoEdits, HISTORY_LIMIT, renderFileTurns } from '../threads/file-history-text.js';
import type { Session } from './session.js';

export function addHistoryTool(server: McpServer, session: Session): void {
  server.registerTool(
    'ctx_history',
    {
      description:
        'Why a file is as it is: the turns that edited it in any thread, newest first, with request, conclusion and commits.',
      inputSchema: {
        file: z.string().describe('A file or folder; it may have been deleted'),
        limit: z.number().int().min(1).max(50).optional().describe(`Turns. Default ${HISTORY_LIMIT}`),
      },
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    ({ file, limit = HISTORY_LIMIT }, call) =>
      session.answer(call, () => {
        const turns = history(session.context, file, { limit });
        if (turns.length === 0) return describeNoEdits(file);
        return frame("this project's threads", renderFileTurns(turns).join('\n'));
      }),
  );
}
