import { once } from 'node:events';
import readline from 'node:readline';
import { writeFiles } from '../account.mjs';
import { startChatModel } from '../chat-model.mjs';
import { History } from '../history.mjs';
import { OPENCODE_2_BIN } from '../install-opencode2.mjs';
import { Script } from '../script.mjs';
import { say } from '../steps.mjs';

const PASSWORD = 'dummy';
const OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'FREE_MODELS', 'FILEWATCHER'];

/** The real OpenCode 2 of one account, talking to a scripted model. It takes the place of OpenCode 1 on the PATH. */
export class OpenCode2 {
  script = new Script();
  #server;

  static async setUp(account, settings = {}) {
    const opencode = Object.assign(new OpenCode2(), { account });
    const chore = (body) => JSON.stringify(body.messages[0]).includes('You name conversations') && say('Ferry');
    const scripted = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: await startChatModel(opencode.script, chore, dialect), apiKey: 'dummy' },
      models: { 'scripted-1': { limit: { context: 100_000, output: 8000 } } },
    };
    const config = {
      model: 'scripted/scripted-1',
      autoupdate: false,
      snapshot: false,
      provider: { scripted },
      ...settings,
    };
    writeFiles(account.env.XDG_CONFIG_HOME, { 'opencode/opencode.json': JSON.stringify(config, null, 2) });
    for (const name of OFF) account.env[`OPENCODE_DISABLE_${name}`] = '1';
    const PATH = `${OPENCODE_2_BIN}:${account.env.PATH}`;
    Object.assign(account.env, { PATH, OPENCODE_PASSWORD: PASSWORD, npm_config_offline: 'true' });
    return opencode;
  }

  async startThread() {
    const { id } = await this.call('POST', '/session', { location: { directory: this.account.project } });
    return this.resume(id, new History());
  }

  resume(id, history) {
    return new OpenCode2Thread(this, id, history);
  }

  /** Runs a command that ends in a call of OpenCode, as `opencode run` with a prompt. Returns the model's requests. */
  send(command, prompt, steps) {
    // Without --standalone, a background service would outlive the test and keep its first settings.
    const script = `${command.replace(/opencode(?= -s |$)/, 'opencode run')} "$1"`.replace(
      /opencode (?:run|session import)/g,
      '$& --standalone',
    );
    return this.script.play(steps, () => this.account.run('bash', ['-c', script, 'bash', prompt]));
  }

  /** Asks OpenCode's server, which is what its terminal interface does. */
  async call(method, route, body) {
    this.#server ??= this.#serve();
    const { url } = await this.#server;
    const headers = { 'content-type': 'application/json', authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}` };
    const response = await fetch(`${url}/api${route}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`OpenCode answered ${route} with ${response.status}: ${text}`);
    return text && JSON.parse(text).data;
  }

  async quit() {
    const { child } = (await this.#server) ?? {};
    this.#server = undefined;
    if (child?.kill()) await once(child, 'exit');
  }

  async #serve() {
    const child = this.account.spawn('opencode', ['serve', '--port', '0']);
    child.stderr.pipe(process.stderr);
    for await (const line of readline.createInterface(child.stdout)) {
      const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
      if (url) return { child, url };
    }
    throw new Error('opencode serve ended before it listened');
  }
}

/** OpenCode 2 asks for a summary with its tools still on offer. */
const dialect = {
  shell: 'shell',
  isCompaction: (body) => JSON.stringify(body.messages.at(-1)).includes('<template>'),
};

class OpenCode2Thread {
  #opencode;
  #lastTurn;

  constructor(opencode, id, history) {
    this.#opencode = opencode;
    this.id = id;
    this.history = history;
  }

  /** `meanwhile` runs while the agent works, to answer what it asks. */
  turn(text, steps, meanwhile) {
    const before = this.history.copy();
    this.history.add(text, steps);
    return this.#opencode.script.play(steps, async () => {
      const { id } = await this.post('prompt', { text });
      this.#lastTurn = { before, messageID: id };
      await meanwhile?.();
      await this.wait();
    });
  }

  compact(state) {
    this.history.add(null, [state]);
    return this.#opencode.script.play([state], async () => {
      await this.post('compact', {});
      await this.wait();
    });
  }

  /** A `!command`. */
  type(command, exitCode = 0) {
    this.history.commands.push({ command, exitCode });
    return this.post('shell', { command });
  }

  /** `/undo`: takes back the last turn. Its rows stay until the next prompt. */
  undo() {
    this.history = this.#lastTurn.before;
    return this.post('revert/stage', { messageID: this.#lastTurn.messageID });
  }

  async fork() {
    return this.#opencode.resume((await this.post('fork', {})).id, this.history.copy());
  }

  wait() {
    return this.#opencode.call('POST', `/experimental/session/${this.id}/wait`);
  }

  get(action) {
    return this.#opencode.call('GET', `/session/${this.id}/${action}`);
  }

  post(action, body) {
    return this.#opencode.call('POST', `/session/${this.id}/${action}`, body);
  }
}
