import { Readable } from 'node:stream';
import { inflateRawSync } from 'node:zlib';
import { MemoryctlError, messageOf, UsageError } from '../../core/errors.js';
import { stripControls } from '../../core/frame.js';
import { int, obj, str } from '../../core/json.js';
import { clip } from '../../core/tokens.js';
import type { Environment } from '../../io/files.js';
import type { Ledger, LedgerOptions, OutputOptions, RecoverOptions, Run } from '../types.js';
import type { Taken } from './keep.js';

type Query = Record<string, string | number | boolean | null | undefined>;

/** How long a server may stay silent. */
const PATIENCE_MS = 15_000;
/** The query travels in the request line, which servers limit. */
const QUERY_BYTES = 1500;

export function serverUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username) return `${url.origin}${url.pathname}`.replace(/\/$/, '');
  throw new UsageError(
    `--remote "${text}" is not a server's address. Write it like http://127.0.0.1:7411; the token goes in MEMORYCTL_TOKEN.`,
  );
}

export async function filterRemotely(
  env: Environment,
  remote: string,
  taken: Taken,
  options: OutputOptions,
): Promise<Run> {
  const { budget, quiet } = options;
  const [command, focus, label] = [taken.command, options.focus, options.label].map(
    (text) => text && clip(text, QUERY_BYTES),
  );
  const query = { command, focus, label, budget, quiet, exitCode: taken.exitCode, remote };
  const answer = obj(await (await ask(env, remote, 'filter', query, taken.output)).json());
  const [ref, text] = [str(answer.ref), str(answer.text)];
  if (ref === undefined || text === undefined)
    throw new MemoryctlError(`${remote} did not answer as a memoryctl server does.`);
  const sizes = { bytesIn: taken.sample.bytes, bytesOut: int(answer.bytesOut) ?? text.length };
  return { ref, text: stripControls(text), filter: str(answer.filter) ?? '', exitCode: taken.exitCode, ...sizes };
}

export async function* recoverRemotely(
  env: Environment,
  remote: string,
  ref: string,
  { lines, grep }: RecoverOptions,
): AsyncGenerator<Uint8Array, void> {
  const response = await ask(env, serverUrl(remote), `recover/${encodeURIComponent(ref)}`, { lines, grep });
  yield* (response.body ?? []) as AsyncIterable<Uint8Array>;
}

export async function ledgerRemotely(env: Environment, remote: string, { ref, limit }: LedgerOptions): Promise<Ledger> {
  return (await (await ask(env, serverUrl(remote), 'ledger', { ref, limit })).json()) as Ledger;
}

async function ask(
  env: Environment,
  remote: string,
  route: string,
  query: Query,
  output?: Taken['output'],
): Promise<Response> {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined || value === null ? [] : [[name, String(value)]],
  );
  const abort = new AbortController();
  const silence = setTimeout(() => abort.abort(new Error(`no answer for ${PATIENCE_MS / 1000} seconds`)), PATIENCE_MS);
  function* body(parts: Iterable<Buffer>): Generator<Buffer, void> {
    for (const part of parts) yield (silence.refresh(), inflateRawSync(part));
  }
  let response: Response;
  try {
    response = await fetch(`${remote}/v1/${route}?${new URLSearchParams(given).toString()}`, {
      headers: {
        authorization: `Bearer ${env.MEMORYCTL_TOKEN ?? ''}`,
        ...(output && { 'content-length': String(output.bytes) }),
      },
      // A redirect would carry the output to a place that the user did not name.
      redirect: 'error',
      signal: abort.signal,
      ...(output && { method: 'POST', body: Readable.from(body(output.parts), { highWaterMark: 1 }), duplex: 'half' }),
    });
  } catch (error) {
    throw new MemoryctlError(
      `Cannot reach ${remote}: ${messageOf(error instanceof Error && error.cause ? error.cause : error)}.`,
    );
  } finally {
    clearTimeout(silence);
  }
  if (response.ok) return response;
  const reason = str(obj(await response.json().catch(() => null)).error) ?? `${response.statusText}.`;
  throw new MemoryctlError(`${remote} answered ${response.status}: ${reason}`);
}
