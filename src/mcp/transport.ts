import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { obj, objects } from '../core/json.js';

/** A host may give the list of tools to its model in every request. So what the SDK adds to each tool is left out. */
export class LeanTransport extends StdioServerTransport {
  override send(message: JSONRPCMessage): Promise<void> {
    if (!('result' in message) || !message.result.tools) return super.send(message);
    const tools = objects(message.result.tools).map((tool) => ({
      ...tool,
      execution: undefined,
      inputSchema: { ...obj(tool.inputSchema), $schema: undefined },
    }));
    return super.send({ ...message, result: { ...message.result, tools } });
  }
}
