import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const EVENT_STREAM = { 'content-type': 'text/event-stream' };

/** Serves JSON POSTs to one path on loopback. `answer(body)` returns the server-sent events of the reply. */
export async function serveEvents(route, answer) {
  const server = http.createServer(async (request, response) => {
    if (request.method !== 'POST' || request.url.split('?')[0] !== route) {
      // 426 makes Codex fall back from WebSocket to HTTP at once.
      response.writeHead(request.headers.upgrade ? 426 : 404).end();
      return;
    }
    const events = answer(await json(request));
    response.writeHead(200, EVENT_STREAM);
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  return listen(server);
}

/** Serves JSON POSTs on loopback. `answer(body, url)` returns a list to send as unnamed events, or one JSON reply. */
export async function serveReplies(answer) {
  const server = http.createServer(async (request, response) => {
    const reply = request.method === 'POST' && answer(await json(request), request.url);
    const event = (data) => `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;
    if (!reply) response.writeHead(404).end();
    else if (Array.isArray(reply)) response.writeHead(200, EVENT_STREAM).end(reply.map(event).join(''));
    else response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  return listen(server);
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

export const randomId = (prefix) => `${prefix}_${randomBytes(12).toString('hex')}`;
