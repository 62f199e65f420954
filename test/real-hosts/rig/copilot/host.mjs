import fs from 'node:fs';
import path from 'node:path';
import { startChatModel } from '../chat-model.mjs';
import { History } from '../history.mjs';
import { COPILOT_BIN, COPILOT_VERSION } from '../install-copilot.mjs';
import { Script } from '../script.mjs';

/** The program unpacks 230 MB into its cache, so all accounts share one. */
const SHARED_CACHE = '/home/copilot-cache';
const SDK = path.join(SHARED_CACHE, `pkg/linux-${process.arch}`, COPILOT_VERSION, 'copilot-sdk/index.js');
const MAX_PROMPT_TOKENS = 200_000;
const DIALECT = {
  shell: 'bash',
  isCompaction: ({ messages }) => String(messages.at(-1).content).startsWith('Please create a detailed summary'),
};

/** Reports a context so full that Copilot CLI starts to write a summary, while the agent works on. */
export const nearingLimit = (step) => ({ ...step, tokens: MAX_PROMPT_TOKENS * 0.85 });

/** The real Copilot CLI of one account. With a custom provider in offline mode, it needs no GitHub account. */
export class Copilot {
  script = new Script();
  #client;

  static async setUp(account) {
    const copilot = Object.assign(new Copilot(), { account });
    const cache = path.join(account.env.XDG_CACHE_HOME, 'copilot');
    if (!fs.existsSync(cache)) {
      for (const folder of [SHARED_CACHE, path.dirname(cache)]) fs.mkdirSync(folder, { recursive: true });
      fs.symlinkSync(SHARED_CACHE, cache);
    }
    Object.assign(account.env, {
      COPILOT_OFFLINE: 'true',
      COPILOT_MODEL: 'scripted-1',
      COPILOT_PROVIDER_BASE_URL: await startChatModel(copilot.script, () => undefined, DIALECT),
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_PROVIDER_MAX_PROMPT_TOKENS: String(MAX_PROMPT_TOKENS),
    });
    return copilot;
  }

  /** Runs a command that ends in a call of `copilot`, with a prompt added, and returns the model's requests. */
  send(command, prompt, steps) {
    const script = `${command} --allow-all-tools --prompt="$1"`;
    return this.script.play(steps, () => this.account.run('bash', ['-c', script, 'bash', prompt]));
  }

  /** The program as a server, by its own SDK, which reaches what only the terminal interface otherwise does. */
  async connect() {
    if (this.#client) return this.#client;
    await this.account.run('copilot', ['--help']);
    const { CopilotClient, RuntimeConnection } = await import(SDK);
    this.#client = new CopilotClient({
      connection: RuntimeConnection.forStdio({ path: path.join(COPILOT_BIN, 'copilot') }),
      env: this.account.env,
      workingDirectory: this.account.project,
      useLoggedInUser: false,
    });
    await this.#client.start();
    return this.#client;
  }

  /** Starts a session, or with `id` resumes one. `handlers` answer in the user's place. */
  async startThread({ id, history = new History(), ...handlers } = {}) {
    const client = await this.connect();
    const { env, project } = this.account;
    const options = {
      model: env.COPILOT_MODEL,
      provider: { baseUrl: env.COPILOT_PROVIDER_BASE_URL, apiKey: 'dummy', maxPromptTokens: MAX_PROMPT_TOKENS },
      streaming: true,
      workingDirectory: project,
      enableConfigDiscovery: true,
      enableFileHooks: true,
      onPermissionRequest: () => ({ kind: 'approve-once' }),
      ...handlers,
    };
    return new CopilotThread(
      this,
      await (id ? client.resumeSession(id, options) : client.createSession(options)),
      history,
    );
  }

  async quit() {
    await this.#client?.stop();
    this.#client = undefined;
  }
}

class CopilotThread {
  #copilot;
  #session;
  #beforeLastTurn;

  constructor(copilot, session, history) {
    this.#copilot = copilot;
    this.#session = session;
    this.id = session.sessionId;
    this.history = history;
  }

  turn(prompt, steps) {
    this.#beforeLastTurn = this.history.copy();
    this.history.add(prompt, steps);
    return this.#copilot.script.play(steps, () => this.#session.sendAndWait({ prompt }, 120_000));
  }

  compact(state) {
    this.history.add(null, [state]);
    return this.#copilot.script.play([state], () => this.#session.rpc.history.compact({}));
  }

  /** A `!command`. */
  type(command, exitCode) {
    this.history.commands.push({ command, exitCode });
    return this.#session.rpc.shell.executeUserRequested({ requestId: command, command });
  }

  enterPlanMode() {
    return this.#session.rpc.mode.set({ mode: 'plan' });
  }

  /** Rewinds the last turn. */
  async undo() {
    const { id } = (await this.#session.getEvents()).findLast(({ type }) => type === 'user.message');
    await this.#session.rpc.history.truncate({ eventId: id });
    this.history = this.#beforeLastTurn;
  }

  async fork() {
    const { sessionId } = await (await this.#copilot.connect()).rpc.sessions.fork({ sessionId: this.id });
    return this.#copilot.startThread({ id: sessionId, history: this.history.copy() });
  }
}
