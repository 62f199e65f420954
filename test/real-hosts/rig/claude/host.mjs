import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { listFiles } from '../account.mjs';
import { History } from '../history.mjs';
import { Script } from '../script.mjs';
import { startModel } from './model.mjs';
import { sendPrompt } from './print-mode.mjs';

/** The real Claude Code of one account, talking to a scripted model. */
export class Claude {
  script = new Script();

  static async setUp(account) {
    const claude = new Claude();
    claude.account = account;
    Object.assign(account.env, {
      ANTHROPIC_BASE_URL: await startModel(claude.script),
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    });
    return claude;
  }

  startThread() {
    const id = randomUUID();
    return new ClaudeThread(this, id, new History(), ['--session-id', id]);
  }

  thread(id, history = new History()) {
    return new ClaudeThread(this, id, history);
  }

  /** Absolute path of a session's transcript. */
  transcript(threadId) {
    const projects = path.join(this.account.env.CLAUDE_CONFIG_DIR, 'projects');
    const name = listFiles(projects).find((file) => path.basename(file) === `${threadId}.jsonl`);
    return path.join(projects, name);
  }
}

/** A session, resumed by a new process for each exchange. Each exchange returns the model's requests. */
class ClaudeThread {
  #claude;
  #creatingArgs;

  constructor(claude, id, history, creatingArgs) {
    this.#claude = claude;
    this.#creatingArgs = creatingArgs;
    this.id = id;
    this.history = history;
  }

  /** `answers` maps each question that the agent will ask to the user's answer. */
  turn(text, steps, answers) {
    this.history.add(text, steps);
    return this.#send(text, steps, answers);
  }

  /** Several prompts to one process, which may include `/clear`. They are not added to `history`. */
  converse(prompts, steps) {
    return this.#send(prompts, steps);
  }

  compact(state) {
    this.history.add(null, [state]);
    return this.#send('/compact', [state]);
  }

  /** The fork is made by its first turn. */
  fork() {
    const id = randomUUID();
    const args = ['--resume', this.id, '--fork-session', '--session-id', id];
    return new ClaudeThread(this.#claude, id, this.history.copy(), args);
  }

  #send(prompt, steps, answers) {
    const args = this.#creatingArgs ?? ['--resume', this.id];
    this.#creatingArgs = undefined;
    return this.#claude.script.play(steps, () => sendPrompt(this.#claude.account, args, prompt, answers));
  }
}
