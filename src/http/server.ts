import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { requireDurable, type Context } from '../context/context.js';
import { MemoryctlError, errorMessage } from '../core/errors.js';
import { positive } from '../core/options.js';
import { routes } from './routes.js';

export interface ServeOptions {
  host: string;
  port: number;
  maxBody: number;
}

export interface Server {
  url: string;
  /** Where the token is kept, unless it came from the environment. */
  tokenFile: string | null;
  /** Stops listening, and lets the requests under way finish. */
  close(): Promise<void>;
}

const DRAIN_TIMEOUT_MS = 10_000;

export async function startServer(context: Context, { host, port, maxBody }: ServeOptions): Promise<Server> {
  requireDurable(context);
  const tokenFile = context.env.MEMORYCTL_TOKEN ? null : path.join(context.home, 'token');
  const token = tokenFile ? readOrCreateToken(tokenFile) : (context.env.MEMORYCTL_TOKEN as string);
  const listener = getRequestListener(routes(context, token, positive('body limit', maxBody)).fetch, {
    overrideGlobalObjects: false,
  });
  const server = createServer({ maxHeaderSize: 1 << 17 }, (request, response) => void listener(request, response));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new MemoryctlError(
      `Cannot listen on ${host}:${port}: ${errorMessage(error)}. Choose another --host or --port.`,
    );
  }
  const { address, port: bound } = server.address() as AddressInfo;
  if (!/^(?:127\.|::1$)/.test(address))
    context.warn('This address is not loopback, and the server speaks plain HTTP. Put a TLS proxy in front of it.');
  return {
    url: `http://${address.includes(':') ? `[${address}]` : address}:${bound}`,
    tokenFile,
    async close() {
      const idle = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_TIMEOUT_MS);
      await once(server.close(), 'close');
      clearInterval(idle);
      clearTimeout(deadline);
    },
  };
}

function readOrCreateToken(file: string): string {
  const known = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : '';
  const token = known || randomBytes(24).toString('base64url');
  if (!known) fs.writeFileSync(file, `${token}\n`, { mode: 0o600 });
  return token;
}
