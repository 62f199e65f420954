import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { CLI } from './home.js';

/** The SDK's client, connected to `memoryctl mcp` in a throw-away home. */
export async function connect({ cwd, env }, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...flags], cwd, env }));
  onTestFinished(() => client.close());
  const call = async (name, args, { _meta, signal } = {}) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args, _meta }, undefined, { signal });
    return { text: content[0].text, isError };
  };
  return { client, call, text: async (...args) => (await call(...args)).text };
}
