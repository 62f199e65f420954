// An MCP server with one tool, so that a recording can hold a real MCP call.
import readline from 'node:readline';

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'tides', version: '1' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'high_tide', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }],
  }),
  'tools/call': (params) => ({ content: [{ type: 'text', text: `High tide at ${params.arguments.port} is 14:05.` }] }),
};

for await (const line of readline.createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = RESULTS[method] ? { result: RESULTS[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
