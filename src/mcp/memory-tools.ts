import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { brief } from '../app/brief.js';
import { diff } from '../app/diff.js';
import { handoffInStore } from '../app/handoff.js';
import { history } from '../app/history.js';
import { merge } from '../app/merge.js';
import { recall } from '../app/recall.js';
import { status } from '../app/status.js';
import { frame } from '../core/frame.js';
import { sync } from '../import/sync.js';
import { describeNoEdits, HISTORY_LIMIT, renderFileTurns } from '../threads/file-history-text.js';
import { requireInProject } from '../threads/project-guard.js';
import { readPage } from './page.js';
import { renderAnswers, renderDiff, renderHandoff, renderMerge, renderStatus } from './render.js';
import type { Call, Session } from './session.js';

const READ_ONLY = { readOnlyHint: true, openWorldHint: false };
/** For tools that only add files, in the store or among a host's threads, at paths that the caller cannot choose. */
const ADDS_FILES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
/** Codex runs a tool unasked unless it is marked as destructive. A pin reaches every later session, and an injection stays. */
export const ASKS_FIRST = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };

const RESULTS_PER_QUERY = 3;
/** Token budgets for one result, for a query's heading, and for all the queries of a call. */
const [RESULT_BUDGET, HEADING_BUDGET, SEARCH_BUDGET] = [220, 40, 6000];
/** A `source` that is not one of these types is a label, command or file. */
const TYPES = 'message user assistant command state note edit plan goal notice task report tool pin'.split(' ');

export const queries = z.array(z.string().trim().min(1)).min(1).max(20);
/** An optional string. An empty one counts as absent, since models often send that. */
export const optionalText = z
  .string()
  .transform((text) => text.trim() || undefined)
  .optional();
const thread = optionalText.describe('Default: yours');

export function addMemoryTools(server: McpServer, session: Session): void {
  // `answerInProject` imports before it checks the project, so the commands that it calls need not.
  const context = session.syncedContext;
  let searching: Promise<unknown> = Promise.resolve();
  const answerInProject = (
    call: Call,
    selectors: string[],
    { thread }: { thread?: string },
    work: () => string | Promise<string>,
  ): Promise<CallToolResult> =>
    session.answer(call, () => {
      sync(session.context);
      requireInProject(context, selectors, thread);
      return work();
    });

  server.registerTool(
    'ctx_search',
    {
      description:
        "Search what this project's threads said and ran, also before compactions. Use it before asking the user or rerunning a command. A command marked fresh ran on the same files.",
      inputSchema: {
        queries: queries.describe('All your questions, in one call'),
        also: z
          .array(z.string())
          .optional()
          .describe('With one query: two more wordings, in the terms that the answer would use. Finds much more'),
        match: z
          .enum(['words', 'exact', 'regex'])
          .optional()
          .describe('exact: a phrase. regex: RE2. Both list newest first'),
        limit: z.number().int().min(1).max(50).optional().describe(`Results per query. Default ${RESULTS_PER_QUERY}`),
        source: optionalText.describe(
          'Only records that name this label, command or file; or a type: user, assistant, command, state',
        ),
        sort: z.enum(['relevance', 'timeline']).optional().describe('timeline: oldest first'),
      },
      annotations: READ_ONLY,
    },
    ({ queries, also, match, limit = RESULTS_PER_QUERY, source, sort }, call) =>
      session.answer(call, async () => {
        const budget = Math.floor(Math.min(RESULT_BUDGET * limit, SEARCH_BUDGET / queries.length - HEADING_BUDGET));
        const from = source && (TYPES.includes(source) ? { type: source } : { files: [source] });
        const options = { also, limit, sort, budget, exact: match === 'exact', regex: match === 'regex', ...from };
        // One at a time, or two first searches would each load the model.
        const answers = searching.then(() => recall(session.context, queries, options));
        searching = answers.catch(() => {});
        return renderAnswers(queries, await answers);
      }),
  );

  server.registerTool(
    'ctx_brief',
    {
      description:
        "A thread in short: the user's words, open work and failures. In a new session: pins, and how the latest threads ended.",
      inputSchema: { thread },
      annotations: READ_ONLY,
    },
    (options, call) => answerInProject(call, [], options, () => brief(context, options).brief),
  );

  server.registerTool(
    'ctx_recover',
    {
      description: "The whole text behind a ref, such as a command's uncut output, with secrets masked.",
      inputSchema: {
        ref: z.string().describe('Such as c_812f, or a state such as n3'),
        lines: optionalText.describe('Such as 10-40'),
        grep: z.string().optional().describe('A regular expression'),
        offset: z.number().min(0).optional().describe('Where the last page ended'),
      },
      annotations: READ_ONLY,
    },
    ({ ref, offset = 0, ...options }, call) =>
      answerInProject(call, [ref], {}, () => readPage(context, ref, options, Math.floor(offset))),
  );

  server.registerTool(
    'ctx_status',
    {
      description: "Where this project's threads lost memory, and how to repair that.",
      inputSchema: { thread: optionalText.describe('Only this thread') },
      annotations: READ_ONLY,
    },
    (options, call) => answerInProject(call, [], options, () => renderStatus(status(context, options))),
  );

  server.registerTool(
    'ctx_diff',
    {
      description: 'What one compaction state dropped, changed and added since another.',
      inputSchema: {
        a: z.string().describe('A state: n3, latest, or a ref'),
        b: z.string().describe('The other'),
        thread,
      },
      annotations: READ_ONLY,
    },
    ({ a, b, ...options }, call) =>
      answerInProject(call, [a, b], options, () => renderDiff(diff(context, [a, b], options))),
  );

  server.registerTool(
    'ctx_history',
    {
      description: 'Why a file is as it is: the turns that edited it, with request, conclusion and commits.',
      inputSchema: {
        file: z.string().describe('Or a folder'),
        limit: z.number().int().min(1).max(50).optional().describe(`Turns. Default ${HISTORY_LIMIT}`),
      },
      annotations: READ_ONLY,
    },
    ({ file, limit = HISTORY_LIMIT }, call) =>
      session.answer(call, () => {
        const turns = history(session.context, file, { limit });
        if (turns.length === 0) return describeNoEdits(file);
        return frame("this project's threads", renderFileTurns(turns).join('\n'));
      }),
  );

  server.registerTool(
    'ctx_merge',
    {
      description:
        'Merge compaction states in time order, and write a new thread that the user can resume. No thread is changed.',
      inputSchema: {
        states: z.array(z.string()).min(1).describe('Such as ["n1", "latest"]'),
        thread,
        budget: z.number().optional().describe('Tokens of merged text. Default 8000'),
        dryRun: z.boolean().optional().describe('Return the merged text, and write nothing'),
      },
      annotations: ADDS_FILES,
    },
    ({ states, ...options }, call) =>
      answerInProject(call, states, options, async () =>
        renderMerge(await merge(context, states, options), options.dryRun),
      ),
  );

  server.registerTool(
    'ctx_handoff',
    {
      description: "Pack a thread's work into a file for another agent. Returns its path.",
      inputSchema: {
        purpose: z.string().optional().describe('What the receiver is to do'),
        state: optionalText.describe('Default: all that the thread knows'),
        thread,
        format: z.enum(['json', 'md']).optional().describe('A bundle (default), or a prompt to read'),
        opaque: z.boolean().optional().describe('False: leave out encrypted states, which cannot be masked'),
      },
      annotations: ADDS_FILES,
    },
    ({ state, ...options }, call) =>
      answerInProject(call, state === undefined ? [] : [state], options, () =>
        renderHandoff(handoffInStore(context, state, options)),
      ),
  );
}
