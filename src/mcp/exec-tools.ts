import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { errorMessage } from '../core/errors.js';
import { escapeTags } from '../core/frame.js';
import { oneLine } from '../core/tokens.js';
import { execute, requireConfinement, type Executed, type Job } from '../runs/exec/execute.js';
import { LANGUAGES } from '../runs/exec/languages.js';
import { queries } from './memory-tools.js';
import { cleanText } from './render.js';
import type { Reply, Session } from './session.js';

/** Token budgets for one run's output, and for a whole batch. */
const [RUN_BUDGET, BATCH_BUDGET] = [1500, 6000];
const IN_BATCH_BUDGET = 700;

const timeout = z.number().positive().max(3_600_000).optional().describe('Milliseconds. Default 120000');
const cwd = z.string().optional().describe('A subfolder of the working folder');
const script = {
  language: z.enum(LANGUAGES),
  code: z.string().min(1).describe('Print only what you need'),
  timeout,
  intent: z.string().optional().describe('What to look for, if the output is large'),
};

export function addExecTools(server: McpServer, session: Session, network: boolean): void {
  const { context } = session;
  const annotations = { readOnlyHint: false, destructiveHint: true, openWorldHint: network };
  const limits = `Sandboxed: writes only in the working folder (not .git) and $TMPDIR${network ? '' : ', no network'}.`;
  const options = { root: context.cwd, store: context.home, env: process.env, network };
  let isSandboxChecked = false;
  const checkSandbox = (): void => {
    if (!isSandboxChecked) requireConfinement(context, options);
    isSandboxChecked = true;
  };
  const runOne = async (
    { intent, ...job }: Omit<Job, 'queries' | 'budget'> & { intent?: string },
    signal: AbortSignal,
  ): Promise<Reply> => {
    checkSandbox();
    const queries = intent?.trim() ? [intent] : [];
    const run = await execute(context, { ...job, queries, budget: RUN_BUDGET }, options, signal);
    return { text: renderRun(run), isError: run.exitCode !== 0 };
  };

  server.registerTool(
    'ctx_batch_execute',
    {
      description: `Run shell commands, and get only the passages that answer your queries. The outputs stay searchable. ${limits}`,
      inputSchema: {
        commands: z
          .array(z.object({ label: z.string(), command: z.string().min(1) }))
          .min(1)
          .max(40),
        queries: queries.describe('What to look for in the outputs'),
        timeout: timeout.describe('Milliseconds each. Default 120000'),
        concurrency: z.number().int().min(1).max(8).optional().describe('Default 1: in order'),
        cwd,
      },
      annotations,
    },
    ({ commands, concurrency = 1, ...shared }, call) =>
      session.answer(call, async (signal) => {
        checkSandbox();
        const budget = Math.floor(
          Math.min(IN_BATCH_BUDGET + 100 * shared.queries.length, BATCH_BUDGET / commands.length),
        );
        const sections: string[] = [];
        let refused = 0;
        const waiting = commands.entries();
        const worker = async (): Promise<void> => {
          for (const [index, { label, command }] of waiting) {
            const job = { ...shared, language: 'shell', code: command, label, budget } as const;
            const text = await execute(context, job, options, signal).then(renderRun, (error) => {
              refused++;
              return cleanText(errorMessage(error));
            });
            sections[index] = `## ${oneLine(cleanText(label), 100)}\n${text}`;
          }
        };
        await Promise.all(Array.from({ length: concurrency }, worker));
        return { text: sections.join('\n'), isError: refused === commands.length };
      }),
  );

  server.registerTool(
    'ctx_execute',
    {
      description: `Run code, and get its output, shortened if large. ${limits}`,
      inputSchema: { ...script, cwd },
      annotations,
    },
    (job, call) => session.answer(call, (signal) => runOne(job, signal)),
  );

  server.registerTool(
    'ctx_execute_file',
    {
      description: `Run code over a file without reading it into your context. Its text is in the variable FILE_CONTENT. ${limits}`,
      inputSchema: { path: z.string().describe('A file in the working folder'), ...script },
      annotations,
    },
    ({ path, ...job }, call) => session.answer(call, (signal) => runOne({ ...job, file: path }, signal)),
  );
}

function renderRun({ text, stopped }: Executed): string {
  return (
    escapeTags(text).replace(/the rest: memoryctl recover (c_\w+)\]$/m, 'the rest: ctx_recover $1]') +
    (stopped ? `\n[killed: ${stopped}]` : '')
  );
}
