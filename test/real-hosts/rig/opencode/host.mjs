import { once } from 'node:events';
import readline from 'node:readline';
import { writeFiles } from '../account.mjs';
import { startChatModel } from '../chat-model.mjs';
import { History } from '../history.mjs';
import { Script } from '../script.mjs';
import { say } from '../steps.mjs';

const MODEL = { providerID: 'scripted', modelID: 'scripted-1' };
const OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
/** With these, OpenCode does not try to install its package for plugins at each start. */
const INSTALLED = {
  'node_modules/@opencode-ai/plugin/package.json': '{}',
  'package-lock.json': JSON.stringify({ packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } }),
};

/** The real OpenCode of one account, talking to a scripted model. */
export class OpenCode {
  script = new Script();
  #server;

  /** Without `hasPackage`, it is as on a machine that has never been online. */
  static async setUp(account, { hasPackage = true } = {}) {
    const opencode = Object.assign(new OpenCode(), { account });
    const chore = (body) => /title generator|Generate a title/.test(JSON.stringify(body.messages)) && say('Ferry');
    const scripted = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: await startChatModel(opencode.script, chore), apiKey: 'dummy' },
      models: { [MODEL.modelID]: { limit: { context: 100_000, output: 8000 } } },
    };
    const settings = { share: 'disabled', autoupdate: false, snapshot: false, permission: { bash: 'allow' } };
    const config = { model: Object.values(MODEL).join('/'), ...settings, provider: { scripted } };
    writeFiles(account.env.XDG_CONFIG_HOME, { 'opencode/opencode.json': JSON.stringify(config, null, 2) });
    for (const name of OFF) account.env[`OPENCODE_DISABLE_${name}`] = '1';
    if (hasPackage) writeFiles(`${account.env.XDG_CONFIG_HOME}/opencode`, INSTALLED);
    return opencode;
  }

  async startThread() {
    return new OpenCodeThread(this, (await this.post('/session', {})).id, new History());
  }

  /** Runs a command that ends in a call of OpenCode, as `opencode run` with a prompt. Returns the model's requests. */
  send(command, prompt, steps) {
    const script = `${command.replace(/opencode(?= -s |$)/, 'opencode run')} "$1"`;
    return this.script.play(steps, () => this.account.run('bash', ['-c', script, 'bash', prompt]));
  }

  /** Asks OpenCode's server, which is what its terminal interface does. */
  async post(route, body) {
    this.#server ??= this.#serve();
    const { url } = await this.#server;
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(url + route, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`OpenCode answered ${route} with ${response.status}: ${await response.text()}`);
    return response.json();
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

class OpenCodeThread {
  #opencode;
  #lastTurn;

  constructor(opencode, id, history) {
    this.#opencode = opencode;
    this.id = id;
    this.history = history;
  }

  turn(text, steps) {
    const before = this.history.copy();
    this.history.add(text, steps);
    return this.#opencode.script.play(steps, async () => {
      const { info } = await this.#post('message', { parts: [{ type: 'text', text }] });
      this.#lastTurn = { before, messageID: info.parentID };
    });
  }

  compact(state) {
    this.history.add(null, [state]);
    return this.#opencode.script.play([state], () => this.#post('summarize', MODEL));
  }

  /** A `!command`. OpenCode does not keep its exit code. */
  type(command) {
    this.history.commands.push({ command, exitCode: null });
    return this.#post('shell', { agent: 'build', command });
  }

  /** `/undo`: takes back the last turn. */
  undo() {
    this.history = this.#lastTurn.before;
    return this.#post('revert', { messageID: this.#lastTurn.messageID });
  }

  async fork() {
    return new OpenCodeThread(this.#opencode, (await this.#post('fork', {})).id, this.history.copy());
  }

  #post(action, body) {
    return this.#opencode.post(`/session/${this.id}/${action}`, body);
  }
}
