import { EventEmitter, on, once } from 'node:events';
import readline from 'node:readline';

/** A client of `codex app-server`: JSON-RPC, one message a line. */
export class AppServer {
  /** Answers a request that the server makes, such as a question for the user. */
  onRequest = ({ method }) => {
    throw new Error(`Unexpected request from the app server: ${method}`);
  };

  #child;
  #events = new EventEmitter();
  #stderr = '';
  #lastId = 0;

  static async start(account) {
    const server = new AppServer(account.spawn('codex', ['app-server']));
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
    readline.createInterface(child.stdout).on('line', (line) => {
      const message = JSON.parse(line);
      if (message.method && 'id' in message) this.#send({ id: message.id, result: this.onRequest(message) });
      else this.#events.emit('message', message);
    });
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
    this.#child.stdin.end();
    await once(this.#child, 'close');
  }

  #send(message) {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async #next(matches) {
    for await (const [message] of on(this.#events, 'message', { close: ['close'] })) {
      if (matches(message)) return message;
    }
    throw new Error(`The app server exited: ${this.#stderr}`);
  }
}
