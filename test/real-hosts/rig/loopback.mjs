import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

/** Serves JSON POSTs to one path on loopback. `answer(body)` returns the server-sent events of the reply. */
export async function serveEvents(route, answer) {
  const server = http.createServer(async (request, response) => {
    if (request.method !== 'POST' || request.url.split('?')[0] !== route) {
      // 426 makes Codex fall back from WebSocket to HTTP at once.
      response.writeHead(request.headers.upgrade ? 426 : 404).end();
      return;
    }
    const events = answer(await json(request));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

export const randomId = (prefix) => `${prefix}_${randomBytes(12).toString('hex')}`;
