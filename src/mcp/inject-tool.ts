import path from 'node:path';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { inject } from '../app/inject.js';
import { MemoryctlError } from '../core/errors.js';
import { describeInjection } from '../core/injection.js';
import { joinLines } from '../core/labels.js';
import { namesFile } from '../handoff/clone/from-bundle.js';
import { sync } from '../import/sync.js';
import { isWithin, realPath } from '../io/files.js';
import { callerThread } from '../threads/default-thread.js';
import { requireInProject } from '../threads/project-guard.js';
import { findWorktree } from '../workspace/locate.js';
import { ASKS_FIRST } from './memory-tools.js';
import type { Session } from './session.js';

/** The receiver is always the caller, so that one agent cannot put words into another's context. */
export function addInjectTool(server: McpServer, session: Session): void {
  const { context } = session;
  server.registerTool(
    'ctx_inject',
    {
      description:
        "Add another thread's state, or a bundle, to your context. It cannot be undone: use it only if asked, or if ctx_search is not enough.",
      inputSchema: {
        state: z.string().trim().min(1).describe("Such as 7f3a91c2@n3, a ref, or a bundle's path in this project"),
        purpose: z.string().optional().describe('What you will use it for'),
      },
      annotations: ASKS_FIRST,
    },
    ({ state, purpose }, call) =>
      session.answer(call, async () => {
        sync(context);
        if (!callerThread(context))
          throw new MemoryctlError(
            'This host does not say which thread is calling. The user can run: memoryctl inject <state> --into <thread>',
          );
        if (!namesFile(context, state)) requireInProject(context, [state], undefined);
        else if (!isWithin(findWorktree(context.cwd) ?? context.cwd, realPath(path.resolve(context.cwd, state))))
          throw new MemoryctlError(`${state} is outside this project. Copy the bundle into it first.`);
        return joinLines(describeInjection(await inject(context, state, { purpose })));
      }),
  );
}
