import { Option, type Command } from 'commander';
import { UsageError } from '../../core/errors.js';
import type { McpOptions } from '../../mcp/server.js';
import { example, workingFolder } from '../perform.js';
import { warn } from '../terminal.js';

export function addMcp(program: Command): void {
  program
    .command('mcp')
    .summary("serve the memory as an agent's tools, over MCP")
    .description(
      'An MCP server on stdin and stdout, for a host to start. It exits with its client. setup registers it.',
    )
    .option('--allow-exec', 'add the tools that run code, confined by the operating system')
    .option('--allow-network', 'let that code use the network')
    .addOption(new Option('--plugin <host>', "set by that host's plugin").hideHelp())
    .addHelpText('after', example('mcp', 'mcp --allow-exec'))
    .action(async (options: McpOptions, command: Command) => {
      if (options.allowNetwork && !options.allowExec)
        throw new UsageError('--allow-network is for the tools that execute. Add --allow-exec, or leave it out.');
      if (process.stdin.isTTY)
        warn('Waiting for an MCP client on stdin. To register this server: memoryctl setup <host>');
      await (await import('../../mcp/server.js')).serveMcp(workingFolder(command), options);
      // Exit even if a search is still downloading the model.
      process.exit(0);
    });
}
