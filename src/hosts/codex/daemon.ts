import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import type { WebSocket } from 'ws';
import { errorCode, errorMessage } from '../../core/errors.js';
import { str, strings, tryParse, type Json } from '../../core/json.js';
import { CodexFailure, RpcClient } from './rpc.js';

/** Nothing could be sent to the daemon, because none runs or because a sandbox forbids its socket. */
export class DaemonUnreachable extends CodexFailure {
  constructor(
    readonly reason: 'absent' | 'forbidden',
    readonly socket: string,
  ) {
    super(`Codex's daemon cannot be reached at ${socket}.`);
  }
}

/** A client of the app server that Codex's terminals share. It speaks WebSocket on a Unix socket. */
export class Daemon extends RpcClient {
  /** Connects to the daemon of this Codex home. It never starts one. */
  static async connect(home: string, signal: AbortSignal): Promise<Daemon> {
    const link = path.join(home, 'app-server-control', 'app-server-control.sock');
    let daemon: Daemon | undefined;
    try {
      // The link's own path can be too long for a socket address.
      const target = fs.realpathSync(link);
      const { WebSocket } = await import('ws');
      const options = { createConnection: () => net.connect(target), perMessageDeflate: false };
      daemon = new Daemon(new WebSocket('ws://localhost/', options));
      await once(daemon.socket, 'open', { signal });
      return daemon;
    } catch (error) {
      await daemon?.stop();
      signal.throwIfAborted();
      const code = errorCode(error);
      if (code === 'EPERM' || code === 'EACCES') throw new DaemonUnreachable('forbidden', link);
      if (['ENOENT', 'ENOTDIR', 'ENOTSOCK', 'ECONNREFUSED'].includes(code)) throw new DaemonUnreachable('absent', link);
      throw new CodexFailure(describeBreak(errorMessage(error)));
    }
  }

  private constructor(private readonly socket: WebSocket) {
    super();
    socket.on('message', (data: Buffer) => this.receive(tryParse(data.toString())));
    socket.on('error', (error) => this.fail(describeBreak(errorMessage(error))));
    socket.on('close', () => this.fail(describeBreak('closed by Codex')));
  }

  /** The ids of the threads that are open in it. */
  async listLoaded(signal: AbortSignal): Promise<string[]> {
    const ids: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.request('thread/loaded/list', { cursor }, signal);
      ids.push(...strings(page.data));
      cursor = str(page.nextCursor);
    } while (cursor !== undefined);
    return ids;
  }

  /** Disconnects. The daemon goes on. */
  stop(): Promise<void> {
    this.socket.terminate();
    return Promise.resolve();
  }

  protected send(message: Json): void {
    this.socket.send(JSON.stringify(message));
  }

  /** The daemon's threads are the user's, and so is the answer to anything that they ask. */
  protected onRequest(): void {}
}

function describeBreak(cause: string): string {
  return `The connection to Codex's daemon broke (${cause}).`;
}
