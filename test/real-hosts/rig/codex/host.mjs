import path from 'node:path';
import { listFiles } from '../account.mjs';
import { History } from '../history.mjs';
import { Script } from '../script.mjs';
import { AppServer } from './app-server.mjs';
import { writeConfig } from './config.mjs';
import { startModel } from './model.mjs';

/** The real Codex of one account, talking to a scripted model. */
export class Codex {
  script = new Script();
  #account;
  #modelUrl;
  #options;
  #server;
  #loaded = new Set();

  /** Takes the options of `writeConfig`, and `daemon` to run the threads in a shared app server. */
  static async setUp(account, options) {
    const codex = new Codex();
    codex.#account = account;
    codex.#modelUrl = await startModel(codex.script);
    await codex.configure(options);
    return codex;
  }

  /** Quits Codex and changes some of its options. */
  async configure(options) {
    await this.quit();
    this.#options = { ...this.#options, ...options };
    writeConfig(this.#account, this.#modelUrl, this.#options);
  }

  /** The app server, started on first use, with the thread `threadId` open in it if one is given. */
  async server(threadId) {
    this.#server ??= await AppServer.start(this.#account, this.#options.daemon);
    if (threadId && !this.#loaded.has(threadId)) {
      await this.#server.request('thread/resume', { threadId });
      this.#loaded.add(threadId);
    }
    return this.#server;
  }

  async quit() {
    await this.#server?.close();
    this.#server = undefined;
    this.#loaded.clear();
  }

  async startThread(params) {
    const server = await this.server();
    const { thread } = await server.request('thread/start', { cwd: this.#account.project, ...params });
    this.#loaded.add(thread.id);
    return this.thread(thread.id);
  }

  thread(id, history = new History()) {
    return new CodexThread(this, id, history);
  }

  /** Runs a command of the CLI, after quitting the app server, since a thread can have only one writer. */
  async cli(...args) {
    await this.quit();
    return this.#account.run('codex', args);
  }

  /** Absolute paths of the rollouts, live and archived, of one thread or of all. */
  rollouts(threadId = '') {
    return ['sessions', 'archived_sessions']
      .map((name) => path.join(this.#account.env.CODEX_HOME, name))
      .flatMap((folder) => listFiles(folder).map((name) => path.join(folder, name)))
      .filter((file) => path.basename(file).includes(threadId));
  }
}

/** A thread, driven through the app server unless noted. Each exchange returns the model's requests. */
class CodexThread {
  #codex;
  #beforeLastTurn;

  constructor(codex, id, history) {
    this.#codex = codex;
    this.id = id;
    this.history = history;
  }

  turn(text, steps, params) {
    return this.#exchange('turn/start', { input: [{ type: 'text', text }], ...params }, text, steps);
  }

  /** A turn through `codex exec resume`. */
  execTurn(text, steps) {
    this.history.add(text, steps);
    return this.#codex.script.play(steps, () => this.#codex.cli('exec', 'resume', this.id, text));
  }

  compact(state) {
    return this.#exchange('thread/compact/start', {}, null, [state]);
  }

  /** What the user runs with `!`. */
  async userShell(command, exitCode = 0) {
    await this.#exchange('thread/shellCommand', { command }, null, []);
    this.history.commands.push({ command, exitCode });
  }

  async fork(params) {
    const { thread } = await this.request('thread/fork', params);
    return this.#codex.thread(thread.id, this.history.copy());
  }

  async revertLastTurn() {
    const { turnId, history } = this.#beforeLastTurn;
    await this.request('thread/revert', { beforeTurnId: turnId });
    this.history = history;
  }

  async request(method, params) {
    const server = await this.#codex.server(this.id);
    return server.request(method, { threadId: this.id, ...params });
  }

  async #exchange(method, params, userMessage, steps) {
    const server = await this.#codex.server(this.id);
    return this.#codex.script.play(steps, async () => {
      const turn = await server.runTurn(method, { threadId: this.id, ...params });
      this.#beforeLastTurn = { turnId: turn.id, history: this.history.copy() };
      this.history.add(userMessage, steps);
    });
  }
}
