import type { Command } from 'commander';
import { UsageError } from '../../core/errors.js';
import type { McpOptions } from '../../mcp/server.js';
import { example, folderOf } from '../perform.js';
import { complain } from '../terminal.js';

export function addMcp(program: Command): void {
  program
    .command('mcp')
    .summary("serve the memory as an agent's tools, over MCP")
    .description(
      'An MCP server on stdin and stdout, for a host to start. It exits with its client. setup registers it.',
    )
    .option('--allow-exec', 'add the tools that run code, confined by the operating system')
    .option('--allow-network', 'let that code use the network')
    .addHelpText('after', example('mcp', 'mcp --allow-exec'))
    .action(act);
}

async function act(options: McpOptions, command: Command): Promise<void> {
  if (options.allowNetwork && !options.allowExec)
    throw new UsageError('--allow-network is for the tools that execute. Add --allow-exec, or leave it out.');
  if (process.stdin.isTTY)
    complain('Waiting for an MCP client on stdin. To register this server: memoryctl setup <host>');
  await (await import('../../mcp/server.js')).serveMcp(folderOf(command), options);
  // A search may still be waiting for the model's download.
  process.exit(0);
}
