import { createRequire } from 'node:module';
import type * as Undici from 'undici';

/** Hugging Face, or a mirror of it. */
export interface Hub {
  url: string;
  /** Where `HF_TOKEN` and the proxy variables are read. */
  env: NodeJS.ProcessEnv;
  /** The folder that downloads go into. */
  models: string;
  onProgress(done: number, total: number): void;
}

/** How long a server or a proxy may stay silent. */
const TIMEOUT_MS = 15_000;
/** A search waits for the download, so a busy hub gets few tries, and a machine that is offline only one. */
const RETRY = { maxRetries: 3, minTimeout: 1000, maxTimeout: 15_000, errorCodes: ['ECONNRESET'], throwOnError: false };

/**
 * Requests a file of the hub and hands the response to `read`. A 429 or a server's error is retried, after
 * `Retry-After` if there is one. A redirect to another origin, such as the hub's CDN, goes without the token.
 */
export async function requestFile<T>(
  { env }: Hub,
  url: string,
  read: (response: Undici.Dispatcher.ResponseData) => Promise<T>,
): Promise<T> {
  const { EnvHttpProxyAgent, interceptors, Pool, request } = createRequire(import.meta.url)('undici') as typeof Undici;
  const timeouts = { headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS };
  const agent = new EnvHttpProxyAgent({
    ...timeouts,
    httpProxy: proxyUrl(env.http_proxy || env.HTTP_PROXY),
    httpsProxy: proxyUrl(env.https_proxy || env.HTTPS_PROXY),
    noProxy: env.no_proxy || env.NO_PROXY || '',
    proxyTunnel: false, // for http: only, which many proxies refuse to tunnel
    clientFactory: (origin, options) => new Pool(origin, { ...options, ...timeouts }),
  });
  const dispatcher = agent.compose(interceptors.retry(RETRY), interceptors.redirect({ maxRedirections: 10 }));
  const token = env.HF_TOKEN?.trim();
  const headers = { 'user-agent': 'memoryctl', ...(token && { authorization: `Bearer ${token}` }) };
  try {
    const response = await request(url, { ...timeouts, dispatcher, headers });
    response.body.on('error', () => {}); // a body that `read` leaves unread fails when the agent is destroyed
    return await read(response);
  } finally {
    await agent.destroy();
  }
}

/** As for curl, `host:port` means an HTTP proxy. */
function proxyUrl(value = ''): string {
  return value === '' || value.includes('://') ? value : `http://${value}`;
}

export function explainStatus({ env }: Hub, status: number): string {
  const refused = env.HF_TOKEN?.trim() ? 'HF_TOKEN was refused' : 'it may need HF_TOKEN';
  const causes: Record<number, string> = {
    401: refused,
    407: 'the proxy wants a user name and password',
    429: 'the hub is limiting requests',
  };
  return causes[status] ? `HTTP ${status} (${causes[status]})` : `HTTP ${status}`;
}
