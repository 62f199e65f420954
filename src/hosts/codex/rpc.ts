import { isObject, obj, str, type Json } from '../../core/json.js';
import { oneLine } from '../../core/tokens.js';

/** Codex could not be started or reached, went away, or rejected a request. */
export class CodexFailure extends Error {}

/** Codex answered a request with an error, so the request had no effect. */
export class CodexRefusal extends CodexFailure {}

interface Waiter {
  matches(message: Json): boolean;
  resolve(message: Json): void;
  reject(error: unknown): void;
}

/** The JSON-RPC of Codex's app server. A subclass carries the messages. */
export abstract class RpcClient {
  onNotice: (method: string, params: Json) => void = () => {};
  readonly #waiters = new Set<Waiter>();
  #failure: CodexFailure | undefined;
  #lastId = 0;

  async initialize(version: string, signal: AbortSignal): Promise<void> {
    const params = { clientInfo: { name: 'memoryctl', version } };
    await this.request('initialize', params, signal);
    this.send({ method: 'initialized' });
  }

  async request(method: string, params: Json, signal: AbortSignal): Promise<Json> {
    signal.throwIfAborted();
    const id = ++this.#lastId;
    const reply = this.next((message) => message.id === id && !('method' in message), signal);
    this.send({ id, method, params });
    const { result, error } = await reply;
    if (error)
      throw new CodexRefusal(`Codex refused ${method}: ${oneLine(str(obj(error).message) ?? 'no reason given', 400)}`);
    return obj(result);
  }

  next(matches: (message: Json) => boolean, signal: AbortSignal): Promise<Json> {
    let waiter: Waiter;
    const abort = (): void => waiter.reject(signal.reason);
    return new Promise<Json>((resolve, reject) => {
      waiter = { matches, resolve, reject };
      this.#waiters.add(waiter);
      if (this.#failure) reject(this.#failure);
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort);
    }).finally(() => {
      this.#waiters.delete(waiter);
      signal.removeEventListener('abort', abort);
    });
  }

  abstract stop(): Promise<void>;

  protected abstract send(message: Json): void;

  /** Called for a request that Codex makes, such as one for approval. */
  protected abstract onRequest(id: unknown): void;

  protected receive(message: unknown): void {
    if (!isObject(message)) return;
    const method = str(message.method);
    if (method && 'id' in message) return this.onRequest(message.id);
    if (method) this.onNotice(method, obj(message.params));
    for (const waiter of this.#waiters) if (waiter.matches(message)) waiter.resolve(message);
  }

  /** Fails every waiting and later request. The first reason given stays. */
  protected fail(reason: string): void {
    this.#failure ??= new CodexFailure(reason);
    for (const waiter of this.#waiters) waiter.reject(this.#failure);
  }
}
