import { EventEmitter, on, once } from 'node:events';
import fs from 'node:fs';
import readline from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';

/** A client of `codex app-server`: JSON-RPC, one message to a line or to a WebSocket frame. */
export class AppServer {
  /** Answers a request that the server makes, such as a question for the user. */
  onRequest = ({ method }) => {
    throw new Error(`Unexpected request from the app server: ${method}`);
  };

  #events = new EventEmitter();
  #stderr = '';
  #lastId = 0;
  #child;
  #socket;

  /** With `shared`, it is the account's daemon, as a terminal's Codex starts it, and others can connect too. */
  static async start(account, shared) {
    const server = new AppServer(account.spawn('codex', ['app-server', ...(shared ? ['--listen', 'unix://'] : [])]));
    if (shared) await server.#connect(`${account.env.CODEX_HOME}/app-server-control/app-server-control.sock`);
    const clientInfo = { name: 'rig', version: '1' };
    await server.request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
    server.#send({ method: 'initialized' });
    return server;
  }

  constructor(child) {
    this.#child = child;
    child.stderr.on('data', (chunk) => {
      this.#stderr += chunk;
    });
    child.on('close', () => this.#events.emit('close'));
    readline.createInterface(child.stdout).on('line', (line) => this.#receive(line));
  }

  async request(method, params = {}) {
    const id = ++this.#lastId;
    this.#send({ id, method, params });
    const { result, error } = await this.#next((message) => message.id === id);
    if (error) throw new Error(`${method} failed: ${error.message}`);
    return result;
  }

  /** Makes a request that starts a turn, and returns the turn once it has completed. */
  async runTurn(method, params) {
    const [{ params: ended }] = await Promise.all([
      this.#next((message) => message.method === 'turn/completed' && message.params.threadId === params.threadId),
      this.request(method, params),
    ]);
    if (ended.turn.status !== 'completed') throw new Error(`${method} ended as ${JSON.stringify(ended.turn)}`);
    return ended.turn;
  }

  async close() {
    this.#socket?.terminate();
    if (this.#socket) this.#child.kill();
    else this.#child.stdin.end();
    await once(this.#child, 'close');
  }

  async #connect(file) {
    while (!fs.existsSync(file) && this.#child.exitCode === null) await sleep(50);
    this.#socket = new WebSocket(`ws+unix://${file}:/`, { perMessageDeflate: false });
    await once(
      this.#socket.on('message', (data) => this.#receive(data)),
      'open',
    );
  }

  #receive(text) {
    const message = JSON.parse(text);
    if (message.method && 'id' in message) this.#send({ id: message.id, result: this.onRequest(message) });
    else this.#events.emit('message', message);
  }

  #send(message) {
    if (this.#socket) this.#socket.send(JSON.stringify(message));
    else this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async #next(matches) {
    for await (const [message] of on(this.#events, 'message', { close: ['close'] })) {
      if (matches(message)) return message;
    }
    throw new Error(`The app server exited: ${this.#stderr}`);
  }
}
