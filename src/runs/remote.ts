import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import { inflateRawSync } from 'node:zlib';
import { errorMessage, MemoryctlError, UsageError } from '../core/errors.js';
import { stripControls } from '../core/frame.js';
import { int, obj, str, tryParse, type Json } from '../core/json.js';
import type { Environment } from '../core/options.js';
import { clip } from '../core/tokens.js';
import type { CapturedOutput } from './save-output.js';
import type { Ledger, LedgerOptions, OutputOptions, RecoverOptions, RunResult } from './types.js';

type Query = Record<string, string | number | boolean | null | undefined>;

/** How long a server may send nothing. */
const IDLE_TIMEOUT_MS = 15_000;
/** The query travels in the request line, which servers limit. */
const MAX_QUERY_BYTES = 10_000;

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
  captured: CapturedOutput,
  options: OutputOptions,
): Promise<RunResult> {
  const { budget, quiet } = options;
  const texts = [captured.command, options.focus, options.label];
  const [command, focus, label] = texts.map((text) => text && clip(text, MAX_QUERY_BYTES));
  const query = { command, focus, label, budget, quiet, exitCode: captured.exitCode, remote };
  const answer = await readJson(sendRequest(env, remote, 'filter', query, captured.output));
  const [ref, text] = [str(answer.ref), str(answer.text)];
  if (ref === undefined || text === undefined) throw unexpectedAnswer(remote);
  const sizes = { bytesIn: captured.sample.bytes, bytesOut: int(answer.bytesOut) ?? text.length };
  return { ref, text: stripControls(text), filter: str(answer.filter) ?? '', exitCode: captured.exitCode, ...sizes };
}

export async function* recoverRemotely(
  env: Environment,
  remote: string,
  ref: string,
  { lines, grep }: RecoverOptions,
): AsyncGenerator<Uint8Array, void> {
  yield* sendRequest(env, serverUrl(remote), `recover/${encodeURIComponent(ref)}`, { lines, grep });
}

export async function ledgerRemotely(env: Environment, remote: string, { ref, limit }: LedgerOptions): Promise<Ledger> {
  const answer = await readJson(sendRequest(env, serverUrl(remote), 'ledger', { ref, limit }));
  if (Array.isArray(answer.rows)) return answer as unknown as Ledger;
  throw unexpectedAnswer(remote);
}

async function* sendRequest(
  env: Environment,
  remote: string,
  route: string,
  query: Query,
  output?: CapturedOutput['output'],
): AsyncGenerator<Uint8Array, void> {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined || value === null ? [] : [[name, String(value)]],
  );
  const token = env.MEMORYCTL_TOKEN?.trim() ?? '';
  if (!/^[\x21-\x7e]*$/.test(token)) throw new MemoryctlError('MEMORYCTL_TOKEN holds a character that no token has.');
  const url = `${remote}/v1/${route}?${new URLSearchParams(given).toString()}`;
  // Not fetch: its abort can fail to end a body that is being read. These follow no redirect either, which would
  // carry the output to a place that the user did not name.
  const transport = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  const request = transport.request(url, {
    method: output ? 'POST' : 'GET',
    agent: false,
    headers: {
      // Else a server that refuses early hangs up on the upload, and its reason is lost to a broken pipe.
      connection: 'keep-alive',
      authorization: `Bearer ${token}`,
      ...(output && { 'content-length': output.bytes }),
    },
  });
  let waiting = true;
  let timeoutError: Error | undefined;
  const idleTimer = setTimeout(() => {
    if (!waiting) return;
    timeoutError = new Error(`no answer for ${IDLE_TIMEOUT_MS / 1000} seconds`);
    request.destroy(timeoutError);
  }, IDLE_TIMEOUT_MS);
  function* body(): Generator<Buffer, void> {
    for (const part of output?.parts ?? []) {
      idleTimer.refresh();
      yield inflateRawSync(part);
    }
  }
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject);
      Readable.from(body(), { highWaterMark: 1 }).on('error', reject).pipe(request);
    });
    if (response.statusCode !== 200) {
      const reason = str((await readJson(response)).error) ?? `${response.statusMessage}.`;
      throw new MemoryctlError(`${remote} answered ${response.statusCode}: ${reason}`);
    }
    for await (const chunk of response as AsyncIterable<Buffer>) {
      // A slow reader on this side does not count as the server being idle.
      waiting = false;
      yield chunk;
      waiting = true;
      idleTimer.refresh();
    }
  } catch (error) {
    if (error instanceof MemoryctlError) throw error;
    // A name with several addresses fails once for each.
    const cause: unknown = timeoutError ?? (error instanceof AggregateError ? error.errors[0] : error);
    throw new MemoryctlError(`Cannot reach ${remote}: ${errorMessage(cause)}.`);
  } finally {
    clearTimeout(idleTimer);
    request.destroy();
  }
}

async function readJson(chunks: AsyncIterable<Uint8Array>): Promise<Json> {
  return obj(tryParse(await readAll(chunks)));
}

function unexpectedAnswer(remote: string): MemoryctlError {
  return new MemoryctlError(`${remote} did not answer as a memoryctl server does.`);
}
