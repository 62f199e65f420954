import { createHash, timingSafeEqual } from 'node:crypto';
import { Readable } from 'node:stream';
import { Hono, type Context as Request } from 'hono';
import type { Context } from '../context/context.js';
import { MemoryctlError, errorMessage, UsageError } from '../core/errors.js';
import { isObject, tryParse, type Json } from '../core/json.js';
import { filterAndSave } from '../runs/capture-output.js';
import { serverUrl } from '../runs/remote.js';
import { ledgerServed, NotServed, recoverServed } from '../runs/served.js';
import type { FilterOptions } from '../runs/types.js';

const NO_ROUTE = 'No such route. There are POST /v1/filter, and GET /v1/recover/:ref, /v1/ledger and /v1/health.';

class TooLarge extends MemoryctlError {}

/** The HTTP interface. No route executes anything. */
export function routes(context: Context, token: string, maxBody: number): Hono {
  const app = new Hono();
  app.get('/v1/health', (c) => c.json({ ok: true }));
  app.use(async (c, next) => {
    if (hasToken(c.req.header('authorization'), token)) return next();
    return c.json({ error: "The bearer token is missing or wrong. Set MEMORYCTL_TOKEN to the server's." }, 401, {
      'www-authenticate': 'Bearer',
    });
  });
  app.post('/v1/filter', async (c) => {
    const body = readLimitedBody(c, maxBody);
    if (!c.req.header('content-type')?.startsWith('application/json'))
      return c.json(await filterAndSave(context, body, parseFilterOptions(c.req.query()), { origin: 'served' }));
    const chunks: Uint8Array[] = [];
    for await (const chunk of body) chunks.push(chunk);
    const fields = tryParse(new TextDecoder().decode(Buffer.concat(chunks)));
    if (!isObject(fields) || typeof fields.output !== 'string')
      throw new UsageError('A JSON body must be an object with the string "output".');
    const options = parseFilterOptions({ ...c.req.query(), ...fields });
    return c.json(await filterAndSave(context, Buffer.from(fields.output), options, { origin: 'served' }));
  });
  app.get('/v1/recover/:ref', (c) => {
    const parts = recoverServed(context, c.req.param('ref'), {
      lines: c.req.query('lines'),
      grep: c.req.query('grep'),
    });
    const headers = { 'content-type': 'application/octet-stream', 'x-content-type-options': 'nosniff' };
    return new Response(Readable.from(parts, { highWaterMark: 1 }), { headers });
  });
  app.get('/v1/ledger', (c) =>
    c.json(ledgerServed(context, { ref: c.req.query('ref'), limit: parseInteger(c.req.query(), 'limit') })),
  );
  app.notFound((c) => c.json({ error: NO_ROUTE }, 404));
  app.onError((error, c) => {
    if (error instanceof TooLarge) return c.json({ error: error.message, limit: maxBody }, 413);
    if (error instanceof NotServed || error instanceof UsageError)
      return c.json({ error: error.message }, error instanceof NotServed ? 404 : 400);
    context.warn(`${c.req.method} ${c.req.path}: ${errorMessage(error)}`);
    return c.json({ error: 'The server failed, and stored nothing. Its log has the cause.' }, 500);
  });
  return app;
}

function hasToken(header: string | undefined, token: string): boolean {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(hash(/^Bearer +(.+)$/i.exec(header ?? '')?.[1] ?? ''), hash(token));
}

/** The body as a stream that fails past the limit, whether or not its length was announced. */
async function* readLimitedBody(c: Request, limit: number): AsyncGenerator<Uint8Array, void> {
  const tooLarge = new TooLarge(`The body is over this server's limit of ${limit} bytes (serve --max-body).`);
  if (Number(c.req.header('content-length')) > limit) throw tooLarge;
  let bytes = 0;
  for await (const chunk of (c.req.raw.body?.values({ preventCancel: true }) ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > limit) throw tooLarge;
    yield chunk;
  }
}

function parseFilterOptions(fields: Json): FilterOptions {
  const [command, focus, label, remote] = ['command', 'focus', 'label', 'remote'].map((name) => {
    if (typeof (fields[name] ?? '') === 'string') return (fields[name] ?? undefined) as string | undefined;
    throw new UsageError(`"${name}" must be a string.`);
  });
  const quiet = fields.quiet === true || fields.quiet === 'true';
  return {
    command,
    focus,
    label,
    quiet,
    remote: remote && serverUrl(remote),
    exitCode: parseInteger(fields, 'exitCode'),
    budget: parseInteger(fields, 'budget'),
  };
}

function parseInteger(fields: Json, name: string): number | undefined {
  const value = fields[name] ?? undefined;
  if (value === undefined) return undefined;
  if (/^"?-?\d{1,15}"?$/.test(JSON.stringify(value))) return Number(value);
  throw new UsageError(`"${name}" must be a whole number.`);
}
