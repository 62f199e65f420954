import { once } from 'node:events';
import type { Command } from 'commander';
import { openContext } from '../../context/context.js';
import type { ServeOptions } from '../../http/server.js';
import { example, printResult, wholeNumber, workingFolder } from '../perform.js';
import { warn } from '../terminal.js';

export function addServe(program: Command): void {
  program
    .command('serve')
    .summary('share the filters and a ledger with a team, over HTTP')
    .description(
      'Filters and keeps the outputs that clients send. It never executes anything. The bearer token is MEMORYCTL_TOKEN, or one is made.',
    )
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--port <n>', 'the port; 0 takes a free one', wholeNumber, 7411)
    .option('--max-body <bytes>', 'the largest output that it takes', wholeNumber, 64 << 20)
    .addHelpText('after', example('serve --port 7411'))
    .action(async (options: ServeOptions, command: Command) => {
      const { startServer } = await import('../../http/server.js');
      const context = openContext({ cwd: workingFolder(command), onWarning: warn });
      const server = await startServer(context, options);
      const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
      const { url, tokenFile } = server;
      printResult(command, { url, tokenFile }, () => [
        `Listening on ${url}. The token is in ${tokenFile ?? 'MEMORYCTL_TOKEN'}.`,
        `Use it: MEMORYCTL_TOKEN=<token> memoryctl run --remote ${url} -- <command>`,
      ]);
      await stopped;
      await server.close();
      context.close();
    });
}
